package io.bloomgate.bench.contender;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Statistics;

/**
 * How to open a contender. Peers ignore what only Bloomgate has.
 *
 * @param cacheBytes Bloomgate's value cache; a peer gets as much more block cache
 * @param statistics where RocksDB counts, which slows it; null for a pass that is timed
 * @param segmentKeys the most keys in a segment; null for the store's default
 * @param filterBudgetBytes the memory for segments' filters; null for the store's default
 */
public record Settings(
    long cacheBytes,
    boolean directReads,
    @Nullable Statistics statistics,
    @Nullable Integer segmentKeys,
    @Nullable Long filterBudgetBytes)
    implements Serializable {

  public static final long BLOCK_CACHE_BYTES = 32L << 20;

  /** The size of the value cache in a store that was not told otherwise. */
  public static final long USUAL_CACHE_BYTES = 64L << 20;

  /** No value cache, so that every lookup that a filter lets through shows. */
  public static final Settings UNCACHED = new Settings(0, false, null, null, null);

  public Settings withCacheBytes(long cacheBytes) {
    return new Settings(cacheBytes, directReads, statistics, segmentKeys, filterBudgetBytes);
  }

  public Settings withDirectReads(boolean directReads) {
    return new Settings(cacheBytes, directReads, statistics, segmentKeys, filterBudgetBytes);
  }

  public Settings withStatistics(Statistics statistics) {
    return new Settings(cacheBytes, directReads, statistics, segmentKeys, filterBudgetBytes);
  }

  public Settings withSegmentKeys(@Nullable Integer segmentKeys) {
    return new Settings(cacheBytes, directReads, statistics, segmentKeys, filterBudgetBytes);
  }

  public Settings withFilterBudgetBytes(long filterBudgetBytes) {
    return new Settings(cacheBytes, directReads, statistics, segmentKeys, filterBudgetBytes);
  }
}
