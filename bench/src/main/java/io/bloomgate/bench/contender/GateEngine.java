package io.bloomgate.bench.contender;

import io.bloomgate.Codec;
import io.bloomgate.store.KeyValueStore;
import io.bloomgate.store.Snapshot;
import io.bloomgate.store.StoreBuilder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Statistics;

/** Bloomgate's store, through its public calls alone. */
public final class GateEngine implements Engine {
  private final StoreBuilder builder;
  private final String family;
  private final KeyValueStore<byte[], byte[]> store;
  private final KeyValueStore<byte[], byte[]> owner;
  private @Nullable Snapshot<byte[], byte[]> snapshot;
  private boolean closed;

  /** Opens or creates a store, without waiting for its filters. */
  public GateEngine(Path directory, EngineOptions options) {
    this(builder(directory, options), "default");
  }

  GateEngine(StoreBuilder builder, String family) {
    this.builder = builder;
    this.family = family;
    this.owner = builder.open();
    this.store = owner.family(family, Codec.bytes(), Codec.bytes());
  }

  static StoreBuilder builder(Path directory, EngineOptions options) {
    var builder =
        KeyValueStore.builder(directory)
            .cacheBytes(options.cacheBytes())
            .blockCacheBytes(EngineOptions.BLOCK_CACHE_BYTES)
            .directReads(options.directReads());
    Statistics statistics = options.statistics();
    if (statistics != null) {
      builder.dbOptions(db -> db.setStatistics(statistics));
    }
    if (options.counters()) {
      builder.familyOptions((name, family) -> family.setMergeOperatorName("uint64add"));
    }
    if (options.segmentKeys() != null) {
      builder.segmentKeys(options.segmentKeys());
    }
    if (options.filterBudgetBytes() != null) {
      builder.filterBudgetBytes(options.filterBudgetBytes());
    }
    return builder;
  }

  public KeyValueStore<byte[], byte[]> store() {
    return store;
  }

  @Override
  public <K> Client<K> client(Codec<K> keys, int valueBytes) {
    return new GateClient<>(this, owner.family(family, keys, Codec.bytes()), valueBytes);
  }

  /** Returns the one snapshot, which stays open until the store closes. */
  synchronized Snapshot<byte[], byte[]> snapshot() {
    if (snapshot == null) {
      snapshot = store.snapshot();
    }
    return snapshot;
  }

  /** Waits for every column family, since the scan of any would slow what is timed. */
  @Override
  public void awaitFilters() {
    if (!closed) {
      owner
          .families()
          .forEach(name -> owner.family(name, Codec.bytes(), Codec.bytes()).awaitFilters());
    }
  }

  @Override
  public long property(String name) {
    return store.longProperty(name);
  }

  @Override
  public Engine reopen() {
    return new GateEngine(builder, family);
  }

  @Override
  public void close() {
    closed = true;
    owner.close();
  }
}
