package io.bloomgate.bench.jmh;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.internal.bloom.KeyHasher;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.fastfilter.bloom.BlockedBloom;

/** FastFilter's BlockedBloom, which takes 64-bit keys, behind the hash that Bloomgate uses. */
final class FastFilter {
  private static final KeyHasher HASHER = new KeyHasher(0);
  private static final int BITS_A_PLACEHOLDER = 1_024;

  private final BlockedBloom filter;

  FastFilter(Dataset data, double bitsPerKey) {
    double bits = bitsPerKey * data.size();
    if (bits > Integer.MAX_VALUE) {
      throw new BenchException("BlockedBloom cannot hold more than 2^31 bits");
    }
    // Its only factory takes whole bits for each key of an array. An array of zeros, which are all
    // one key, gets an empty filter of nearly any size.
    long[] placeholders = new long[(int) (bits / BITS_A_PLACEHOLDER)];
    filter = BlockedBloom.construct(placeholders, BITS_A_PLACEHOLDER);
    for (int index = 0; index < data.size(); index++) {
      filter.add(hash(data.key(index)));
    }
  }

  /** Returns the bits a key that give as many false positives as {@code other} has. */
  static double bitsToMatch(Predicate<byte[]> other, Dataset data) {
    long target = falsePositives(other, data);
    double tooFew = 1;
    double enough = 65;
    while (enough - tooFew > 0.1) {
      double middle = (tooFew + enough) / 2;
      if (falsePositives(new FastFilter(data, middle)::mightContain, data) > target) {
        tooFew = middle;
      } else {
        enough = middle;
      }
    }
    return (tooFew + enough) / 2;
  }

  boolean mightContain(byte[] key) {
    return filter.mayContain(hash(key));
  }

  long sizeInBytes() {
    return filter.getBitCount() / Byte.SIZE;
  }

  private static long falsePositives(Predicate<byte[]> filter, Dataset data) {
    return IntStream.range(0, data.size()).mapToObj(data::absentKey).filter(filter).count();
  }

  private static long hash(byte[] key) {
    return HASHER.hash(key, key.length);
  }
}
