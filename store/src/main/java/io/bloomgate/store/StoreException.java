package io.bloomgate.store;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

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

  StoreException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns the kind of failure. */
  public Reason reason() {
    return reason;
  }

  static StoreException refused(String message) {
    return new StoreException(Reason.REFUSED, message, null);
  }

  static StoreException corrupt(String message, @Nullable Throwable cause) {
    return new StoreException(Reason.CORRUPTION, message, cause);
  }

  /** Takes an {@code action} that completes "Cannot ...". */
  static StoreException of(String action, Throwable cause) {
    Reason reason = Reason.OTHER;
    String detail = cause.toString();
    if (cause instanceof StoreException store) {
      reason = store.reason;
      detail = store.getMessage();
    } else if (cause instanceof IOException) {
      // Java has no exception for a full disk.
      reason = detail.contains("No space left") ? Reason.NO_SPACE : Reason.IO;
    } else if (cause instanceof RocksDBException rocks && rocks.getStatus() != null) {
      reason = reasonOf(rocks.getStatus(), String.valueOf(rocks.getMessage()));
      String meaning =
          switch (reason) {
            case CORRUPTION -> "the data is corrupt: ";
            case LOCKED -> "the database is already open: ";
            default -> "";
          };
      detail = meaning + rocks.getMessage();
    }
    return new StoreException(reason, "Cannot " + action + ": " + detail, cause);
  }

  private static Reason reasonOf(Status status, String message) {
    return switch (status.getCode()) {
      case Corruption -> Reason.CORRUPTION;
      case InvalidArgument, NotSupported -> Reason.REFUSED;
      case IOError -> {
        if (status.getSubCode() == Status.SubCode.NoSpace
            || message.contains("Max allowed space")) {
          yield Reason.NO_SPACE;
        }
        // RocksDB has no code for a held lock. The last message is the one on Windows.
        boolean locked =
            message.contains("While lock file")
                || message.contains("lock hold by")
                || message.contains("Failed to create lock file");
        yield locked ? Reason.LOCKED : Reason.IO;
      }
      default -> Reason.OTHER;
    };
  }
}
