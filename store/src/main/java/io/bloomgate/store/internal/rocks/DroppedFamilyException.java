package io.bloomgate.store.internal.rocks;

/** A call has named a column family that is dropped. It has written nothing. */
public final class DroppedFamilyException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  DroppedFamilyException(String name) {
    super("Column family \"" + name + "\" has been dropped");
  }
}
