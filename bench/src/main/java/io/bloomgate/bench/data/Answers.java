package io.bloomgate.bench.data;

import io.bloomgate.bench.harness.BenchException;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a lookup as one number, so that a timed loop checks it in one comparison: the
 * length of the value and, in the low half, its first four bytes.
 */
public final class Answers {
  public static final long ABSENT = -1;

  private Answers() {}

  /** Returns the answer for a value, or for null. */
  public static long of(byte @Nullable [] value) {
    return value == null ? ABSENT : of(value, value.length);
  }

  /** Returns the answer for a value of {@code length} bytes at the start of {@code buffer}. */
  public static long of(byte[] buffer, int length) {
    if (length >= Integer.BYTES && buffer.length >= Integer.BYTES) {
      return of(length, Dataset.indexIn(buffer));
    }
    int start = 0;
    for (int i = 0; i < Math.min(length, buffer.length); i++) {
      start |= Byte.toUnsignedInt(buffer[i]) << (Byte.SIZE * i);
    }
    return of(length, start);
  }

  static long of(int length, int start) {
    return (long) length << Integer.SIZE | Integer.toUnsignedLong(start);
  }

  /**
   * Returns the answer of a scan that has found one more entry. It starts as {@link #ABSENT}, and
   * its low half sums up the entries in their order: each key's length and last byte, and the
   * answer for each value.
   */
  public static long withEntry(long scan, byte[] key, int keyLength, long value) {
    int sum = 31 * (int) scan + (int) value + (keyLength << Byte.SIZE) + key[keyLength - 1];
    return of((int) (value >> Integer.SIZE), sum);
  }

  /** Ends the run unless an answer was {@code right}. */
  public static void require(boolean right, String otherwise) {
    if (!right) {
      throw new BenchException("wrong answer: %s", otherwise);
    }
  }

  /** Ends the run unless {@code value} belongs to entry {@code index}. */
  public static void requireEntry(Dataset data, int index, byte @Nullable [] value) {
    require(of(value) == data.answer(index), "a key did not give its own value");
  }
}
