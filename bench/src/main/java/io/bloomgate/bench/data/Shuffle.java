package io.bloomgate.bench.data;

import java.util.function.IntUnaryOperator;

/** A seeded permutation of {@code [0, size)} that takes no memory: a Feistel network. */
final class Shuffle implements IntUnaryOperator {
  private static final int ROUNDS = 4;

  private final int size;
  private final int halfBits;
  private final long seed;

  Shuffle(int size, long seed) {
    this.size = size;
    this.halfBits = (Integer.SIZE - Integer.numberOfLeadingZeros(size) + 1) / 2;
    this.seed = seed;
  }

  @Override
  public int applyAsInt(int index) {
    long mask = (1L << halfBits) - 1;
    long value = index;
    // The network permutes a power of four. Following the cycle back into range keeps it
    // one-to-one.
    do {
      for (long round = 0; round < ROUNDS; round++) {
        long low = value & mask;
        long high = (value >>> halfBits) ^ (SeededBits.bits(seed, round << 32 | low) & mask);
        value = low << halfBits | high;
      }
    } while (value >= size);
    return (int) value;
  }
}
