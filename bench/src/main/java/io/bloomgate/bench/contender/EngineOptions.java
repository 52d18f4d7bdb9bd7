package io.bloomgate.bench.contender;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Statistics;

/**
 * How to open an engine. Peers ignore what only Bloomgate has.
 *
 * @param cacheBytes Bloomgate's value cache; a peer gets as much more block cache
 * @param statistics where RocksDB counts, which slows it; null for a pass that is timed
 * @param segmentKeys the most keys in a segment; null for the store's default
 * @param filterBudgetBytes the memory for segments' filters; null for the store's default
 * @param prefixBytes the length of a peer's prefix extractor, or 0 for none; Bloomgate adopts the
 *     one that is stored
 * @param extraBloomBits what {@link EngineKind#SAME_MEMORY} adds to the bits a key of its filters
 * @param counters whether there is a merge operator, which adds up counters
 */
public record EngineOptions(
    long cacheBytes,
    boolean directReads,
    @Nullable Statistics statistics,
    @Nullable Integer segmentKeys,
    @Nullable Long filterBudgetBytes,
    int prefixBytes,
    double extraBloomBits,
    boolean counters)
    implements Serializable {

  public static final long BLOCK_CACHE_BYTES = 32L << 20;

  /** The size of the value cache in a store that was not told otherwise. */
  public static final long USUAL_CACHE_BYTES = 64L << 20;

  /** No value cache, so that every lookup that a filter lets through shows. */
  public static final EngineOptions UNCACHED =
      new EngineOptions(0, false, null, null, null, 0, 0, false);

  public EngineOptions withCacheBytes(long cacheBytes) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }

  public EngineOptions withDirectReads(boolean directReads) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }

  public EngineOptions withStatistics(Statistics statistics) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }

  public EngineOptions withFilterBudgetBytes(long filterBudgetBytes) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }

  EngineOptions withPrefixBytes(int prefixBytes) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }

  public EngineOptions withExtraBloomBits(double extraBloomBits) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }

  public EngineOptions withCounters(boolean counters) {
    return new EngineOptions(
        cacheBytes,
        directReads,
        statistics,
        segmentKeys,
        filterBudgetBytes,
        prefixBytes,
        extraBloomBits,
        counters);
  }
}
