package io.bloomgate.bench.contender;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.bloomgate.bench.data.Dataset;
import java.util.stream.IntStream;

/** Builds Guava's filter over a dataset. */
public final class GuavaFilters {
  private GuavaFilters() {}

  public static BloomFilter<byte[]> of(Dataset data, double falsePositiveRate) {
    BloomFilter<byte[]> filter =
        BloomFilter.create(Funnels.byteArrayFunnel(), data.size(), falsePositiveRate);
    IntStream.range(0, data.size()).parallel().forEach(index -> filter.put(data.key(index)));
    return filter;
  }
}
