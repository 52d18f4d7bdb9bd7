package io.bloomgate.internal.bloom;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A blocked Bloom filter over 64-bit hashes.
 *
 * <p>A block is {@code probes} consecutive words, and a key sets one bit in each word of one block.
 * The high half of the hash chooses the block. Six bits of the low half choose each of the first
 * five bits, and a remix chooses the others. With the usual eight probes a block is one cache line,
 * so a query is one cache miss, and 97 in 100 absent keys fail within the first five words. {@link
 * Sizing} gives the false-positive rate.
 *
 * <p>The words start six longs into their array. G1 places a large array at the start of a region,
 * behind a 16-byte header, so this aligns blocks with cache lines where it matters most.
 */
public final class BlockedBloom {
  /** The most words in one filter: just under 16 GiB. */
  public static final long MAX_WORDS = Integer.MAX_VALUE - 63;

  private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);
  private static final int PAD = 6;
  private static final int IO_WORDS = 8192;
  private static final long REMIX = 0x9E3779B97F4A7C15L;
  private static final long SECOND_REMIX = 0xD1B54A32D192ED03L;

  private final long[] words;
  private final int probes;
  private final int blocks;

  /** Creates an empty filter; {@link #isValid} says which shapes exist. */
  public BlockedBloom(int probes, long blocks) {
    if (!isValid(probes, blocks)) {
      throw new IllegalArgumentException("No filter has " + blocks + " blocks of " + probes);
    }
    this.probes = probes;
    this.blocks = (int) blocks;
    this.words = new long[PAD + this.blocks * probes];
  }

  private BlockedBloom(int probes, int blocks, long[] words) {
    this.probes = probes;
    this.blocks = blocks;
    this.words = words;
  }

  public static boolean isValid(int probes, long blocks) {
    return probes > 0
        && probes <= Sizing.MAX_PROBES
        && Integer.bitCount(probes) == 1
        && blocks > 0
        && blocks <= MAX_WORDS / probes;
  }

  public int probes() {
    return probes;
  }

  public int blocks() {
    return blocks;
  }

  public long sizeInBytes() {
    return 8L * blocks * probes;
  }

  /**
   * Returns the words for {@link #mightContain(long[], long)}, or null unless a block is exactly
   * one cache line. A caller that keeps them saves a load on each query.
   */
  public long @Nullable [] lines() {
    return probes == 8 ? words : null;
  }

  /**
   * Returns false if the hash was surely never added. The words are read without a barrier, so this
   * is sure to see an add only if that happens before this call.
   */
  public boolean mightContain(long hash) {
    return probes == 8 ? mightContain(words, hash) : mightContainWithAnyProbes(hash);
  }

  /** As {@link #mightContain(long)}, on the words that {@link #lines} gave. */
  public static boolean mightContain(long[] w, long hash) {
    int at = PAD + 8 * block(hash, w.length >>> 3);
    // The last word goes first so that the JIT folds the bounds checks.
    long first =
        (w[at + 4] >>> (hash >>> 24))
            & (w[at] >>> hash)
            & (w[at + 1] >>> (hash >>> 6))
            & (w[at + 2] >>> (hash >>> 12))
            & (w[at + 3] >>> (hash >>> 18));
    if ((first & 1) == 0) {
      return false;
    }
    long mix = hash * REMIX;
    long rest =
        (w[at + 7] >>> (mix >>> 46)) & (w[at + 5] >>> (mix >>> 58)) & (w[at + 6] >>> (mix >>> 52));
    return (rest & 1) != 0;
  }

  /** Reads both ends of the hash's block, as that of a small array may lie in two cache lines. */
  public static long touch(long[] w, long hash) {
    int at = PAD + 8 * block(hash, w.length >>> 3);
    return w[at + 7] ^ w[at];
  }

  private boolean mightContainWithAnyProbes(long hash) {
    int at = PAD + probes * block(hash, blocks);
    long all = 1;
    for (int i = 0; i < probes; i++) {
      all &= words[at + i] >>> position(hash, i);
    }
    return all != 0;
  }

  /** Returns the number of the one block that an add of the hash changes. */
  public int blockOf(long hash) {
    return block(hash, blocks);
  }

  /** Adds a key while no other thread adds to its block. Returns whether that set a new bit. */
  public boolean addExclusively(long hash) {
    int at = PAD + probes * block(hash, blocks);
    long fresh = 0;
    for (int i = 0; i < probes; i++) {
      long bit = 1L << position(hash, i);
      long word = words[at + i];
      fresh |= bit & ~word;
      words[at + i] = word | bit;
    }
    return fresh != 0;
  }

  /** Adds a key while other threads may. Returns whether that set a new bit. */
  public boolean addAtomically(long hash) {
    int at = PAD + probes * block(hash, blocks);
    boolean changed = false;
    for (int i = 0; i < probes; i++) {
      changed |= or(at + i, 1L << position(hash, i));
    }
    return changed;
  }

  /** Adds the keys of a filter of the same shape, while other threads may add. */
  public void addAll(BlockedBloom other) {
    for (int i = PAD; i < words.length; i++) {
      or(i, other.words[i]);
    }
  }

  private boolean or(int index, long bits) {
    return ((long) WORD.getAcquire(words, index) & bits) != bits
        && ((long) WORD.getAndBitwiseOr(words, index, bits) & bits) != bits;
  }

  private static int block(long hash, int blocks) {
    return (int) (((hash >>> 32) * blocks) >>> 32);
  }

  /** Returns the bit of one probe in the low six bits, which is all that a shift looks at. */
  private static long position(long hash, int probe) {
    if (probe < 5) {
      return hash >>> (6 * probe);
    }
    return probe < 11
        ? (hash * REMIX) >>> (88 - 6 * probe)
        : (hash * SECOND_REMIX) >>> (124 - 6 * probe);
  }

  /** Estimates the distinct keys from the share of bits that are set. */
  public long estimatedKeys() {
    long set = 0;
    for (long word : words) {
      set += Long.bitCount(word);
    }
    double bits = 8.0 * sizeInBytes();
    return Math.round(-64.0 * blocks * Math.log1p(-Math.min((double) set, bits - 1) / bits));
  }

  /** Returns the chance that a random hash finds all its bits set. */
  public double falsePositiveRate() {
    double sum = 0;
    for (int at = PAD; at < words.length; at += probes) {
      double chance = 1;
      for (int i = 0; i < probes; i++) {
        chance *= Long.bitCount(words[at + i]) / 64.0;
      }
      sum += chance;
    }
    return sum / blocks;
  }

  /** Writes the words, big-endian, without the shape. */
  public void writeWords(DataOutput out) throws IOException {
    byte[] buffer = new byte[8 * Math.min(IO_WORDS, words.length)];
    for (int at = PAD; at < words.length; ) {
      int count = Math.min(IO_WORDS, words.length - at);
      ByteBuffer.wrap(buffer).asLongBuffer().put(words, at, count);
      out.write(buffer, 0, 8 * count);
      at += count;
    }
  }

  /**
   * Reads what {@link #writeWords} wrote, for a valid shape. Beyond {@code trustedBytes} the array
   * grows only as words arrive, so a false size cannot cause a huge allocation.
   */
  public static BlockedBloom readWords(DataInput in, int probes, int blocks, long trustedBytes)
      throws IOException {
    int length = PAD + blocks * probes;
    long[] words = new long[(int) Math.min(length, PAD + IO_WORDS + trustedBytes / 8)];
    byte[] buffer = new byte[8 * Math.min(IO_WORDS, length)];
    for (int at = PAD; at < length; ) {
      int count = Math.min(IO_WORDS, length - at);
      in.readFully(buffer, 0, 8 * count);
      if (at + count > words.length) {
        // Grow to a 64th, an eighth or all of the final length. The old and the new array then
        // never take more than nine eighths of it together.
        int next = length;
        while (next / 8 >= at + count) {
          next /= 8;
        }
        words = Arrays.copyOf(words, next);
      }
      ByteBuffer.wrap(buffer).asLongBuffer().get(words, at, count);
      at += count;
    }
    return new BlockedBloom(probes, blocks, words);
  }
}
