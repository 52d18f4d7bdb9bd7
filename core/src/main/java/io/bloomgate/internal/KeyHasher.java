package io.bloomgate.internal;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Seeded XXH3 over keys. The results are part of the stored formats.
 *
 * <p>A processor starts the next lookup's cache miss only if it is within a few hundred
 * instructions of the current one, so the hash must be short as well as quick. Keys of the usual
 * lengths are therefore read as words, which overlap where the length needs it, and given to XXH3's
 * entry points for words. Unlike the general one, those are small enough to be inlined.
 */
public final class KeyHasher {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final long seed;
  private final Hasher64 xxh3;

  public KeyHasher(long seed) {
    this.seed = seed;
    this.xxh3 = Hashing.xxh3_64(seed);
  }

  public long seed() {
    return seed;
  }

  /** Hashes the first {@code length} bytes. */
  public long hash(byte[] key, int length) {
    if (length < 8 || length > 40) {
      return xxh3.hashBytesToLong(key, 0, length);
    }
    long last = word(key, length - 8);
    long hash;
    if (length <= 16) {
      hash = xxh3.hashLongLongToLong(word(key, 0), last);
    } else if (length <= 24) {
      hash = xxh3.hashLongLongLongToLong(word(key, 0), word(key, 8), last);
    } else {
      long start = xxh3.hashLongLongLongToLong(word(key, 0), word(key, 8), word(key, 16));
      hash = xxh3.hashLongLongLongToLong(start, word(key, length - 16), last);
    }
    // Keys of different lengths can read as the same words. This sets their bits apart.
    return hash + length;
  }

  private static long word(byte[] key, int at) {
    return (long) LONG.get(key, at);
  }
}
