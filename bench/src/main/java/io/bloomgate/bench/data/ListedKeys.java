package io.bloomgate.bench.data;

import io.bloomgate.bench.harness.BenchException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The distinct keys of a {@link KeyFile}. */
public final class ListedKeys implements KeySpace {
  private static final long serialVersionUID = 1;

  private final byte[][] sorted;

  private ListedKeys(byte[][] sorted) {
    this.sorted = sorted;
  }

  /** Returns a dataset of the file's keys, with generated values. */
  public static Dataset dataset(Path file, boolean hex, int valueBytes, long seed) {
    byte[][] keys = KeyFile.read(file, hex).toArray(byte[][]::new);
    Arrays.parallelSort(keys, Arrays::compareUnsigned);
    byte[][] distinct =
        IntStream.range(0, keys.length)
            .filter(i -> i == 0 || !Arrays.equals(keys[i - 1], keys[i]))
            .mapToObj(i -> keys[i])
            .toArray(byte[][]::new);
    if (distinct.length < Dataset.MIN_MEASURED_KEYS) {
      throw new BenchException(
          "%s needs at least %d distinct keys, one a line, but has %d",
          file, Dataset.MIN_MEASURED_KEYS, distinct.length);
    }
    return new Dataset(new ListedKeys(distinct), distinct.length, valueBytes, seed);
  }

  /** An absent key is a stored one with as few zero bytes appended as make it absent. */
  @Override
  public LongFunction<byte[]> keys(long positions, long seed) {
    return position -> {
      int index = (int) (position / 2);
      byte[] key = Arrays.copyOf(sorted[index], sorted[index].length + (int) (position % 2));
      // If the key with one more zero byte is stored, it is the next in order.
      while (++index < sorted.length && Arrays.equals(key, sorted[index])) {
        key = Arrays.copyOf(key, key.length + 1);
      }
      return key;
    };
  }

  /** Keeps {@code size} of the keys, evenly spaced. */
  @Override
  public KeySpace resized(int size) {
    return new ListedKeys(
        LongStream.range(0, size)
            .mapToObj(i -> sorted[(int) (i * sorted.length / size)])
            .toArray(byte[][]::new));
  }

  @Override
  public String toString() {
    return "listed";
  }
}
