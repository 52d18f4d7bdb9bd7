package io.bloomgate.internal.bloom;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The seeded hash of a key. Its results are part of the stored formats.
 *
 * <p>A processor starts the next lookup's cache miss only if it is within some two hundred
 * instructions of the current one, and XXH3 on the JVM takes half of those. So keys of 4 to 64
 * bytes get only XXH3's core step: words from both ends, which may overlap, are masked by secrets
 * and multiplied in pairs, and each product is folded to 64 bits. Other keys get XXH3 itself.
 */
public final class KeyHasher {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final long seed;
  private final Hasher64 xxh3;

  // The secrets. Each is a field of its own, because an array element would cost another load and a
  // bounds check, and a 64-bit constant takes four instructions on Arm.
  private final long front0;
  private final long back0;
  private final long front1;
  private final long back1;
  private final long front2;
  private final long back2;
  private final long front3;
  private final long back3;
  private final long finisher;

  public KeyHasher(long seed) {
    this.seed = seed;
    xxh3 = Hashing.xxh3_64(seed);
    front0 = xxh3.hashLongToLong(0);
    back0 = xxh3.hashLongToLong(1);
    front1 = xxh3.hashLongToLong(2);
    back1 = xxh3.hashLongToLong(3);
    front2 = xxh3.hashLongToLong(4);
    back2 = xxh3.hashLongToLong(5);
    front3 = xxh3.hashLongToLong(6);
    back3 = xxh3.hashLongToLong(7);
    finisher = 0x9E3779B97F4A7C15L;
  }

  public long seed() {
    return seed;
  }

  /** Hashes the first {@code length} bytes. */
  public long hash(byte[] key, int length) {
    if (length < 8 || length > 64) {
      return hashUnusual(key, length);
    }
    long sum = fold(word(key, 0) ^ front0, word(key, length - 8) ^ back0);
    if (length > 16) {
      sum += fold(word(key, 8) ^ front1, word(key, length - 16) ^ back1);
      if (length > 32) {
        sum += fold(word(key, 16) ^ front2, word(key, length - 24) ^ back2);
        if (length > 48) {
          sum += fold(word(key, 24) ^ front3, word(key, length - 32) ^ back3);
        }
      }
    }
    return fold(sum + length, finisher);
  }

  /**
   * Returns whether a word of the key equals its secret. That product is then zero, and the hash
   * ignores the word that it is paired with. Under a random seed no key does that, but under a
   * known one the secrets are the XXH3 of the numbers 0 to 7, which keys may well begin with.
   */
  public boolean cancels(byte[] key) {
    int length = key.length;
    return length > 8
        && length <= 64
        && (cancels(key, 0, front0, back0)
            || (length > 16 && cancels(key, 8, front1, back1))
            || (length > 32 && cancels(key, 16, front2, back2))
            || (length > 48 && cancels(key, 24, front3, back3)));
  }

  private static boolean cancels(byte[] key, int at, long front, long back) {
    return word(key, at) == front || word(key, key.length - at - 8) == back;
  }

  /** Returns XXH3 itself, which stands in for {@link #hash} on a key that {@link #cancels}. */
  public long xxh3(byte[] key) {
    return xxh3.hashBytesToLong(key);
  }

  private long hashUnusual(byte[] key, int length) {
    if (length < 4 || length > 64) {
      return xxh3.hashBytesToLong(key, 0, length);
    }
    long word =
        ((long) (int) INT.get(key, 0) << 32) | ((int) INT.get(key, length - 4) & 0xFFFFFFFFL);
    return hashWord(word, length);
  }

  private static long fold(long a, long b) {
    return (a * b) ^ Math.multiplyHigh(a, b);
  }

  /** Returns the hash of the eight bytes of {@code bigEndian}, without making an array of them. */
  public long hash(long bigEndian) {
    return hashWord(Long.reverseBytes(bigEndian), Long.BYTES);
  }

  private long hashWord(long word, int length) {
    return fold(fold(word ^ front0, word ^ back0) + length, finisher);
  }

  private static long word(byte[] key, int at) {
    return (long) LONG.get(key, at);
  }
}
