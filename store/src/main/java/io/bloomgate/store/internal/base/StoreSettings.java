package io.bloomgate.store.internal.base;

import io.bloomgate.internal.upkeep.FilterBudget;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;

/** What the {@code StoreBuilder} held when it opened a store. A null leaves what is stored. */
public record StoreSettings(
    Path path,
    long cacheBytes,
    long blockCacheBytes,
    @Nullable Boolean directReads,
    long segmentKeys,
    FilterBudget budget,
    boolean readOnly,
    boolean salvage,
    boolean allowUpgrade,
    Map<String, MergeOperator> mergeOperators,
    Consumer<DBOptions> dbOptions,
    @Nullable BiConsumer<String, ColumnFamilyOptions> familyOptions) {
  public static final String DEFAULT_FAMILY = "default";

  /** The size of the block cache that RocksDB makes when it is given none. */
  public static final long DEFAULT_BLOCK_CACHE_BYTES = 32L << 20;
}
