package io.bloomgate.bench.data;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.LongFunction;

/** Random keys of one length, spread evenly over all such keys. */
public record RandomKeys(int bytes) implements KeySpace {
  public static final int MIN_BYTES = Long.BYTES;
  public static final int MAX_BYTES = 1_000;

  @Override
  public LongFunction<byte[]> keys(long positions, long seed) {
    long stride = Long.divideUnsigned(-1L, positions);
    int words = (bytes + Long.BYTES - 1) / Long.BYTES;
    return position -> {
      ByteBuffer key = ByteBuffer.allocate(words * Long.BYTES);
      key.putLong(position * stride + SeededBits.below(stride, seed, position));
      for (int word = 1; word < words; word++) {
        key.putLong(SeededBits.bits(seed + word, position));
      }
      return key.capacity() == bytes ? key.array() : Arrays.copyOf(key.array(), bytes);
    };
  }

  @Override
  public String toString() {
    return KeyShape.UNIFORM.toString();
  }
}
