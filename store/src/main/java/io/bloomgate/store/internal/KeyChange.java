package io.bloomgate.store.internal;

/**
 * A write to one key, with the key's hash, as {@link GatedFamily#change} makes it. Or a {@link
 * RangeDelete}, whose key and value are its bounds.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyChange(GatedFamily family, Kind kind, byte[] key, long hash, byte[] value) {
  /** Stands in where a value is not needed, as in a delete. */
  public static final byte[] NO_VALUE = {};

  /** What is done to the key. */
  public enum Kind {
    PUT,
    MERGE,
    DELETE,
    DELETE_RANGE
  }

  boolean addsKey() {
    return kind == Kind.PUT || kind == Kind.MERGE;
  }

  boolean isRange() {
    return kind == Kind.DELETE_RANGE;
  }
}
