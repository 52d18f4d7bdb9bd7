package io.bloomgate.store.internal;

import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.base.StoreErrors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Lays changes out as RocksDB's {@code WriteBatch} does, which is also its WAL's record format.
 * That takes a batch through JNI in one call rather than one for each change.
 */
final class BatchBytes {
  private static final int HEADER = 12;
  private static final long MAX_BYTES = Integer.MAX_VALUE - 8;

  private BatchBytes() {}

  static byte[] of(List<KeyChange> changes) {
    long size = HEADER;
    for (KeyChange change : changes) {
      int family = change.family().id();
      size += 1 + (family == 0 ? 0 : varintBytes(family)) + fieldBytes(change.key());
      size += change.kind() != Kind.DELETE ? fieldBytes(change.value()) : 0;
    }
    if (size > MAX_BYTES) {
      throw StoreErrors.refused("A batch must be under 2 GiB, but has " + size + " bytes");
    }
    ByteBuffer out = ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
    // RocksDB fills in the sequence number.
    out.putLong(0).putInt(changes.size());
    for (KeyChange change : changes) {
      int family = change.family().id();
      int tag =
          switch (change.kind()) {
            case DELETE -> family == 0 ? 0x0 : 0x4;
            case PUT -> family == 0 ? 0x1 : 0x5;
            case MERGE -> family == 0 ? 0x2 : 0x6;
            case DELETE_RANGE -> family == 0 ? 0xF : 0xE;
          };
      out.put((byte) tag);
      if (family != 0) {
        putVarint(out, family);
      }
      putVarint(out, change.key().length).put(change.key());
      if (change.kind() != Kind.DELETE) {
        putVarint(out, change.value().length).put(change.value());
      }
    }
    return out.array();
  }

  private static long fieldBytes(byte[] field) {
    return (long) varintBytes(field.length) + field.length;
  }

  private static int varintBytes(int value) {
    return (38 - Integer.numberOfLeadingZeros(value | 1)) / 7;
  }

  private static ByteBuffer putVarint(ByteBuffer out, int value) {
    int rest = value;
    for (; (rest & ~0x7F) != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    return out.put((byte) rest);
  }
}
