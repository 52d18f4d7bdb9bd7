package io.bloomgate.store.internal;

/**
 * A write to one key, with the key's hash, as {@link StoreFamily#change} makes it. Or a {@link
 * RangeDelete}, whose key and value are its bounds.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyChange(StoreFamily family, Kind kind, byte[] key, long hash, byte[] value) {
  /** Stands in where a value is not needed, as in a delete. */
  public static final byte[] NO_VALUE = {};

  /** What is done to the key. */
  public enum Kind {
    PUT,
    MERGE,
    DELETE,
    DELETE_RANGE
  }

  /** Returns the column family of a change that is ready for RocksDB. */
  GatedFamily target() {
    return family.base();
  }

  boolean addsKey() {
    return kind == Kind.PUT || kind == Kind.MERGE;
  }

  boolean isRange() {
    return kind == Kind.DELETE_RANGE;
  }
}
