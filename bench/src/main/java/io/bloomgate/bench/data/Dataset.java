package io.bloomgate.bench.data;

import static com.google.common.base.Preconditions.checkArgument;

import io.bloomgate.bench.harness.Units;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * Entries numbered in key order, with an absent key between each two. Nothing is stored: each key
 * and value is computed from its index and the seed.
 */
public final class Dataset implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * A value of at least this size starts with its index, so that an answer can be checked in one
   * comparison. A shorter one is all zeros, and only its length is checked.
   */
  public static final int MIN_VALUE_BYTES = Integer.BYTES;

  /** With fewer, some of the sorted runs would be empty. */
  public static final int MIN_MEASURED_KEYS = 100;

  private static final VarHandle STAMP =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int NOISE_BYTES = 1 << 20;

  private final KeySpace shape;
  private final int size;
  private final int valueBytes;
  private final long seed;
  private final LongFunction<byte[]> keys;
  private final byte[] noise;

  public Dataset(KeySpace shape, int size, int valueBytes, long seed) {
    checkArgument(size >= 2, "an absent key needs two stored ones to fall between");
    this.shape = shape;
    this.size = size;
    this.valueBytes = valueBytes;
    this.seed = seed;
    this.keys = shape.keys(2L * size, seed);
    this.noise = new byte[NOISE_BYTES + valueBytes];
    new SplittableRandom(seed).nextBytes(noise);
  }

  /** Returns a dataset like this one, of another size. */
  public Dataset resized(int size) {
    return new Dataset(shape.resized(size), size, valueBytes, seed);
  }

  public KeySpace shape() {
    return shape;
  }

  public int size() {
    return size;
  }

  public int valueBytes() {
    return valueBytes;
  }

  public long seed() {
    return seed;
  }

  public byte[] key(int index) {
    return keys.apply(2L * index);
  }

  /** Returns the index of a stored key, or -1. */
  int indexOf(byte[] key) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = Arrays.compareUnsigned(key(middle), key);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -1;
  }

  /** Returns a key that is never stored, and sorts between {@code index} and the next. */
  public byte[] absentKey(int index) {
    return keys.apply(2L * index + 1);
  }

  /** Returns one of any number of keys that are not stored: {@link #absentKey} on lap 0. */
  public byte[] freshKey(int index, int lap) {
    byte[] key = absentKey(index);
    return lap == 0
        ? key
        : ByteBuffer.allocate(key.length + Long.BYTES).put(key).putLong(lap).array();
  }

  /** Returns a value whose second half repeats its first, so that it compresses by about half. */
  public byte[] value(int index) {
    byte[] value = new byte[valueBytes];
    if (valueBytes < MIN_VALUE_BYTES) {
      return value;
    }
    int from = (int) SeededBits.below(NOISE_BYTES, seed + 3, index);
    System.arraycopy(noise, from, value, 0, valueBytes / 2);
    System.arraycopy(noise, from, value, valueBytes / 2, valueBytes - valueBytes / 2);
    STAMP.set(value, 0, index);
    return value;
  }

  /** Returns the {@linkplain Answers answer} for the value of an entry. */
  long answer(int index) {
    return Answers.of(valueBytes, valueBytes < MIN_VALUE_BYTES ? 0 : index);
  }

  /** Returns a number in {@code [0, 1)} for each entry, by which to deal the entries into parts. */
  public double lot(int index) {
    return (double) (SeededBits.bits(seed + 4, index) >>> 11) / (1L << 53);
  }

  /** Returns the mean size of a key and its value, from a sample. */
  public int entryBytes() {
    return keyBytes() + valueBytes;
  }

  int keyBytes() {
    return IntStream.range(0, 100).map(i -> key((int) ((long) size * i / 100)).length).sum() / 100;
  }

  /** Returns the index of the entry that {@code value} belongs to. */
  public static int indexIn(byte[] value) {
    return (int) STAMP.get(value, 0);
  }

  /** Another JVM gets the arguments, and computes the rest again. */
  private Object writeReplace() {
    return new Recipe(shape, size, valueBytes, seed);
  }

  private record Recipe(KeySpace shape, int size, int valueBytes, long seed)
      implements Serializable {
    private Object readResolve() {
      return new Dataset(shape, size, valueBytes, seed);
    }
  }

  @Override
  public String toString() {
    return "%s %s keys of about %s bytes, values of %s bytes, seed %s"
        .formatted(Units.count(size), shape, keyBytes(), valueBytes, seed);
  }
}
