package io.bloomgate.bench.contender;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.store.KeyValueStore;
import io.bloomgate.store.StoreBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.rocksdb.Statistics;

/** Bloomgate's store, through its public calls alone. */
public final class GateDatabase implements Database {
  private final KeyValueStore<byte[], byte[]> owner;
  private final KeyValueStore<byte[], byte[]> store;

  /** Opens or creates a store, without waiting for its filters. */
  public GateDatabase(Path directory, Settings settings) {
    owner = builder(directory, settings).open();
    store = owner;
  }

  private GateDatabase(KeyValueStore<byte[], byte[]> owner, String family) {
    this.owner = owner;
    this.store = owner.family(family, Codec.bytes(), Codec.bytes());
  }

  /** Opens a column family, and waits for the scans of all, which would slow what is timed. */
  static GateDatabase readOnly(Path directory, String family, Settings settings) {
    KeyValueStore<byte[], byte[]> owner = builder(directory, settings).readOnly(true).open();
    try {
      owner.families().forEach(name -> new GateDatabase(owner, name).awaitFilters());
      return new GateDatabase(owner, family);
    } catch (RuntimeException e) {
      owner.close();
      throw e;
    }
  }

  static StoreBuilder builder(Path directory, Settings settings) {
    var builder =
        KeyValueStore.builder(directory)
            .cacheBytes(settings.cacheBytes())
            .blockCacheBytes(Settings.BLOCK_CACHE_BYTES)
            .directReads(settings.directReads());
    Statistics statistics = settings.statistics();
    if (statistics != null) {
      builder.dbOptions(options -> options.setStatistics(statistics));
    }
    if (settings.segmentKeys() != null) {
      builder.segmentKeys(settings.segmentKeys());
    }
    if (settings.filterBudgetBytes() != null) {
      builder.filterBudgetBytes(settings.filterBudgetBytes());
    }
    return builder;
  }

  public KeyValueStore<byte[], byte[]> store() {
    return store;
  }

  @Override
  public void lookUp(Lookups lookups, int from, int to) {
    for (int step = from; step < to; step++) {
      lookups.check(step, store.get(lookups.key(step)));
    }
  }

  /** Runs all the lookups, and returns how many of the absent keys no filter skipped. */
  public Leak probe(Lookups lookups) {
    long skippedBefore = store.stats().skipped();
    lookUp(lookups, 0, lookups.size());
    long absent = lookups.absentBefore(lookups.size());
    return new Leak(absent, absent - (store.stats().skipped() - skippedBefore));
  }

  @Override
  public void put(byte[][] keys, byte[][] values) {
    for (int i = 0; i < keys.length; i++) {
      store.put(keys[i], values[i]);
    }
  }

  @Override
  public <K> Client<K> client(Codec<K> keys, int valueBytes) {
    return new GateClient<>(store.family("default", keys, Codec.bytes()));
  }

  @Override
  public void awaitFilters() {
    store.awaitFilters();
  }

  @Override
  public long frontFilterBytes() {
    return store.stats().filterBytes();
  }

  @Override
  public Optional<GateStats> gateStats() {
    return Optional.of(store.stats());
  }

  @Override
  public List<SegmentInfo> segments() {
    return store.segments();
  }

  @Override
  public void close() {
    owner.close();
  }
}
