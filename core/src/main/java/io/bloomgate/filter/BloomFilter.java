package io.bloomgate.filter;

import static java.util.Objects.requireNonNull;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.KeyHasher;
import io.bloomgate.internal.bloom.Sizing;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.VarHandle;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * A thread-safe, cache-blocked Bloom filter of fixed size.
 *
 * <p>Once {@link #add} has returned, every later query for that key says true. No method locks, and
 * none keeps the caller's array. More keys than expected raise the false-positive rate.
 */
public final class BloomFilter {
  private static final int MAGIC = 0x42474246; // "BGBF"
  // The format versions differ only in the hash of a key that cancels a secret; see KeyHasher.
  private static final int SHORT_HASH_ALWAYS = 1;
  private static final int XXH3_WHERE_IT_CANCELS = 2;
  private static final int UNION_OF_BOTH = 3;
  private static final long DEFAULT_SEED = 0;
  private static final int BATCH = 64;

  private final KeyHasher hasher;
  private final BlockedBloom bits;

  private volatile int version;

  private BloomFilter(int version, long seed, BlockedBloom bits) {
    this.version = version;
    this.hasher = new KeyHasher(seed);
    this.bits = bits;
  }

  /** Creates a filter with the fixed default seed; see {@link #create(long, double, long)}. */
  public static BloomFilter create(long expectedKeys, double falsePositiveRate) {
    return create(expectedKeys, falsePositiveRate, DEFAULT_SEED);
  }

  /**
   * Creates a filter that meets {@code falsePositiveRate} while it holds up to {@code
   * expectedKeys}. A secret seed keeps others from computing false positives in advance.
   *
   * @throws IllegalArgumentException if the count is negative, the rate is not from 1e-9 to below
   *     1, or the filter would take 16 GiB or more
   */
  public static BloomFilter create(long expectedKeys, double falsePositiveRate, long seed) {
    if (expectedKeys < 0) {
      throw new IllegalArgumentException("Expected keys cannot be negative: " + expectedKeys);
    }
    double bitsPerKey = Sizing.bitsPerKey(falsePositiveRate);
    int probes = Sizing.probes(bitsPerKey);
    long blocks = Math.max(1, (long) Math.ceil(expectedKeys * bitsPerKey / (64 * probes)));
    if (!BlockedBloom.isValid(probes, blocks)) {
      throw new IllegalArgumentException(
          expectedKeys + " keys at rate " + falsePositiveRate + " exceed the limit of 16 GiB");
    }
    return new BloomFilter(XXH3_WHERE_IT_CANCELS, seed, new BlockedBloom(probes, blocks));
  }

  /**
   * Adds a key. Returns true if that set a new bit, which proves that no add of the key had
   * returned before this one began. Several threads that add one new key at once may all get true,
   * so the result cannot elect one of them.
   */
  public boolean add(byte[] key) {
    long hash = hash(key);
    boolean known = version == UNION_OF_BOTH && hasUnderOlderHash(key);
    return bits.addAtomically(hash) && !known;
  }

  /** Returns false if the key was surely never added. */
  public boolean mightContain(byte[] key) {
    boolean result =
        hasher.cancels(requireNonNull(key, "key is null"))
            ? bits.mightContain(hash(key)) || hasUnderOlderHash(key)
            : bits.mightContain(hasher.hash(key, key.length));
    // Keeps a caller's polling loop from reusing the words that it read before.
    VarHandle.acquireFence();
    return result;
  }

  /** Queries many keys, overlapping their cache misses. Returns the answers in order. */
  public boolean[] mightContain(byte[][] keys) {
    boolean[] results = new boolean[keys.length];
    mightContain(keys, results);
    return results;
  }

  /** As {@link #mightContain(byte[][])}, into the start of the caller's array. */
  public void mightContain(byte[][] keys, boolean[] results) {
    if (results.length < keys.length) {
      throw new IllegalArgumentException(
          keys.length + " keys do not fit " + results.length + " results");
    }
    long[] hashes = new long[Math.min(BATCH, keys.length)];
    for (int start = 0; start < keys.length; start += BATCH) {
      int count = Math.min(BATCH, keys.length - start);
      for (int i = 0; i < count; i++) {
        hashes[i] = hash(keys[start + i]);
      }
      for (int i = 0; i < count; i++) {
        results[start + i] = bits.mightContain(hashes[i]);
      }
    }
    for (int i = 0; version == UNION_OF_BOTH && i < keys.length; i++) {
      results[i] |= hasUnderOlderHash(keys[i]);
    }
    VarHandle.acquireFence();
  }

  /**
   * Adds every key of {@code other} to this filter.
   *
   * @throws IllegalArgumentException if {@code other} has another seed or size
   */
  public void union(BloomFilter other) {
    if (other.hasher.seed() != hasher.seed()) {
      throw new IllegalArgumentException("Cannot unite filters that have different seeds");
    }
    if (other.bits.probes() != bits.probes() || other.bits.blocks() != bits.blocks()) {
      throw new IllegalArgumentException(
          "Cannot unite filters of different size: create both with the same keys and rate");
    }
    if (other.version != version) {
      version = UNION_OF_BOTH;
    }
    bits.addAll(other.bits);
  }

  /** Estimates the number of distinct keys added. Reads the whole filter. */
  public long estimatedKeyCount() {
    return bits.estimatedKeys();
  }

  /** Returns the chance that a key never added is let through now. Reads the whole filter. */
  public double estimatedFalsePositiveRate() {
    return bits.falsePositiveRate();
  }

  /** Returns the size of the bits. */
  public long sizeInBytes() {
    return bits.sizeInBytes();
  }

  /** Writes the filter, with at least the keys added before this call. Leaves the stream open. */
  public void writeTo(OutputStream out) throws IOException {
    CRC32C checksum = new CRC32C();
    DataOutputStream data = new DataOutputStream(new CheckedOutputStream(out, checksum));
    data.writeInt(MAGIC);
    data.writeInt(version);
    data.writeLong(hasher.seed());
    data.writeInt(bits.probes());
    data.writeInt(bits.blocks());
    data.writeInt((int) checksum.getValue());
    bits.writeWords(data);
    data.writeInt((int) checksum.getValue());
    data.flush();
  }

  /**
   * Reads what {@link #writeTo} wrote, and not a byte more. Leaves the stream open.
   *
   * @throws IOException if the stream is not a filter, or is truncated, corrupt or of a newer
   *     version
   */
  public static BloomFilter readFrom(InputStream in) throws IOException {
    CRC32C checksum = new CRC32C();
    DataInputStream data = new DataInputStream(new CheckedInputStream(in, checksum));
    try {
      if (data.readInt() != MAGIC) {
        throw new IOException("The stream is not a Bloomgate filter");
      }
      int version = data.readInt();
      if (version < SHORT_HASH_ALWAYS || version > UNION_OF_BOTH) {
        throw new IOException(
            "The filter has format version "
                + version
                + ", but this release reads 1 to "
                + UNION_OF_BOTH);
      }
      long seed = data.readLong();
      int probes = data.readInt();
      int blocks = data.readInt();
      verify(checksum, data);
      if (!BlockedBloom.isValid(probes, blocks)) {
        throw new IOException("The filter is corrupt: " + blocks + " blocks of " + probes);
      }
      BlockedBloom bits = BlockedBloom.readWords(data, probes, blocks, 0);
      verify(checksum, data);
      return new BloomFilter(version, seed, bits);
    } catch (EOFException e) {
      throw new IOException("The filter is truncated", e);
    }
  }

  private static void verify(CRC32C checksum, DataInputStream data) throws IOException {
    int expected = (int) checksum.getValue();
    if (data.readInt() != expected) {
      throw new IOException("The filter is corrupt: its checksum does not match");
    }
  }

  private long hash(byte[] key) {
    return hasher.cancels(requireNonNull(key, "key is null")) && version != SHORT_HASH_ALWAYS
        ? hasher.xxh3(key)
        : hasher.hash(key, key.length);
  }

  private boolean hasUnderOlderHash(byte[] key) {
    return hasher.cancels(key)
        && version == UNION_OF_BOTH
        && bits.mightContain(hasher.hash(key, key.length));
  }
}
