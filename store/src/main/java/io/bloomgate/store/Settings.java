package io.bloomgate.store;

import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;

/** What a {@link StoreBuilder} held when it opened a store. Null means as stored. */
record Settings(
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
    @Nullable BiConsumer<String, ColumnFamilyOptions> familyOptions,
    UpkeepEnvironment environment) {}
