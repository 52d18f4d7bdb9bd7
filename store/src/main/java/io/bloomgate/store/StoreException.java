package io.bloomgate.store;

import org.jspecify.annotations.Nullable;

/** A failure of a store. A write that ends in one may or may not have taken effect. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kinds of failure that a caller may want to tell apart. */
  public enum Reason {
    /** Stored data failed its checksum, or is otherwise damaged. */
    CORRUPTION,
    /** The disk is full. */
    NO_SPACE,
    /** The directory is open for writing already, in this process or another. */
    LOCKED,
    /** Any other failure of the file system. */
    IO,
    /** The request cannot be carried out safely, or at all. Nothing was changed. */
    REFUSED,
    /** Anything else that RocksDB reports. */
    OTHER
  }

  private final Reason reason;

  /** Creates one, as a test double of a store may need to. */
  public StoreException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns the kind of failure. */
  public Reason reason() {
    return reason;
  }
}
