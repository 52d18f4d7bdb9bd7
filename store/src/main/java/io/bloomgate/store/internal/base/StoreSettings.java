package io.bloomgate.store.internal.base;

import io.bloomgate.internal.upkeep.FilterBudget;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;
import org.rocksdb.WriteBufferManager;

/** What the {@code StoreBuilder} held when it opened a store. A null leaves what is stored. */
public record StoreSettings(
    Path path,
    long cacheBytes,
    long blockCacheBytes,
    @Nullable Cache blockCache,
    @Nullable WriteBufferManager writeBufferManager,
    long writeBufferBytes,
    @Nullable Boolean directReads,
    long segmentKeys,
    FilterBudget budget,
    boolean createIfMissing,
    boolean readOnly,
    boolean salvage,
    boolean allowUpgrade,
    Map<String, Long> expiryMillis,
    InstantSource clock,
    Map<String, MergeOperator> mergeOperators,
    Consumer<DBOptions> dbOptions,
    @Nullable BiConsumer<String, ColumnFamilyOptions> familyOptions) {
  public static final String DEFAULT_FAMILY = "default";

  /** As the size of a cache: none was given, so the store uses the one that the JVM shares. */
  public static final long SHARED = -1;

  /** The bound on the memtables of all stores that have no manager, and on their WALs. */
  public static final long SHARED_WRITE_BUFFER_BYTES = 256L << 20;
}
