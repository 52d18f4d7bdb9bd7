package io.bloomgate.store;

/** A write to one key. A delete's value is empty. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Change(Family family, Kind kind, byte[] key, long hash, byte[] value) {
  static final byte[] NO_VALUE = {};

  enum Kind {
    PUT,
    MERGE,
    DELETE
  }

  static Change of(Family family, Kind kind, byte[] key, byte[] value) {

    if (kind != Kind.DELETE) {
      family.column.requireFindable(key);
    }
    return new Change(family, kind, key, family.segments.hash(key), value);
  }

  boolean addsKey() {
    return kind != Kind.DELETE;
  }
}
