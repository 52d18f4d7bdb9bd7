package io.bloomgate.bench.data;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

/** Random numbers that can be asked for in any order, so that no key has to be remembered. */
final class SeededBits {
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private SeededBits() {}

  /** Returns 64 random bits that depend only on the arguments. */
  static long bits(long seed, long position) {
    return HASHER.hashLongLongToLong(seed, position);
  }

  /** Returns a number in {@code [0, bound)} that depends only on the arguments. */
  static long below(long bound, long seed, long position) {
    return (bits(seed, position) >>> 1) % bound;
  }
}
