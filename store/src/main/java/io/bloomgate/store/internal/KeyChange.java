package io.bloomgate.store.internal;

/** A write to one key, with the key's hash. {@link GatedFamily#change} makes one. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyChange(GatedFamily family, Kind kind, byte[] key, long hash, byte[] value) {
  /** Stands in where a value is not needed, as in a delete. */
  public static final byte[] NO_VALUE = {};

  /** What is done to the key. */
  public enum Kind {
    PUT,
    MERGE,
    DELETE
  }

  boolean addsKey() {
    return kind != Kind.DELETE;
  }
}
