package io.bloomgate.store.internal.expiry;

import io.bloomgate.store.internal.base.StoreErrors;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A value as a generation stores it: after its deadline, the first time at which it is gone. */
public final class StoredValues {
  public static final int DEADLINE_BYTES = Long.BYTES;

  /** The deadline of what a delete writes, to hide the key in older generations. */
  public static final long DELETED = Long.MIN_VALUE;

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private StoredValues() {}

  public static byte[] of(long deadline, byte[] value) {
    byte[] stored = new byte[DEADLINE_BYTES + value.length];
    LONG.set(stored, 0, deadline);
    System.arraycopy(value, 0, stored, DEADLINE_BYTES, value.length);
    return stored;
  }

  public static long deadline(byte[] stored) {
    return deadline(stored, stored.length);
  }

  /** Takes the start of a stored value of that length. */
  static long deadline(byte[] start, int length) {
    if (length < DEADLINE_BYTES) {
      throw StoreErrors.corrupt(
          "An entry that should expire has no deadline, so another program has written it", null);
    }
    return (long) LONG.get(start, 0);
  }

  public static byte[] value(byte[] stored) {
    return Arrays.copyOfRange(stored, DEADLINE_BYTES, stored.length);
  }
}
