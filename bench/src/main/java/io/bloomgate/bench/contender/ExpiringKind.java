package io.bloomgate.bench.contender;

import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.store.KeyValueStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;

/** The contenders whose entries expire. */
public enum ExpiringKind {
  /** TtlDB with the options of {@link EngineKind#BLOOM}. */
  TTL_BLOOM,
  /** TtlDB with the options that Bloomgate gives a generation. */
  TTL_HASHED,
  BLOOMGATE;

  private static final EngineOptions PEER =
      EngineOptions.UNCACHED.withCacheBytes(EngineOptions.USUAL_CACHE_BYTES);

  /** TtlDB ignores the clock, takes whole seconds, and keeps everything if they are 0. */
  public Engine open(Path directory, Duration duration, InstantSource clock)
      throws IOException, RocksDBException {
    if (this == BLOOMGATE) {
      return new GateEngine(
          KeyValueStore.builder(directory).expireAfterWrite(duration).clock(clock), "default");
    }
    NativeObjects natives = new NativeObjects();
    Options options =
        this == TTL_BLOOM
            ? RocksEngine.peerOptions(natives, 10, PEER)
            : generationOptions(natives, directory.resolveSibling("options"));
    return RocksEngine.openTtl(
        natives,
        options,
        directory,
        (int) duration.toSeconds(),
        () -> open(directory, duration, clock));
  }

  /** Borrows them from a store that is made for the purpose, so that they cannot fall behind. */
  private static Options generationOptions(NativeObjects natives, Path scratch) throws IOException {
    List<DBOptions> database = new ArrayList<>();
    List<ColumnFamilyOptions> families = new ArrayList<>();
    KeyValueStore.builder(scratch)
        .expireAfterWrite(Duration.ofHours(1))
        .blockCacheBytes(EngineOptions.BLOCK_CACHE_BYTES + PEER.cacheBytes())
        .dbOptions(options -> database.add(natives.own(new DBOptions(options))))
        .familyOptions(
            (name, options) -> families.add(natives.own(new ColumnFamilyOptions(options))))
        .open()
        .close();
    Workspace.deleteTree(scratch);
    Options options = natives.own(new Options(database.get(0), families.get(families.size() - 1)));
    if (!options.memTableFactoryName().startsWith("Hash")) {
      throw new BenchException("a generation's memtable is %s", options.memTableFactoryName());
    }
    return options.setCreateIfMissing(true);
  }

  @Override
  public String toString() {
    return Printable.name(this);
  }
}
