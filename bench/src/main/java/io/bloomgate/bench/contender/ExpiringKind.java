package io.bloomgate.bench.contender;

import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.store.KeyValueStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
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
            : generationOptions(natives, directory);
    return RocksEngine.openTtl(
        natives,
        options,
        directory,
        (int) duration.toSeconds(),
        () -> open(directory, duration, clock));
  }

  private static Options generationOptions(NativeObjects natives, Path beside) throws IOException {
    Options options =
        NewStoreOptions.borrow(
            natives, beside, PEER, builder -> builder.expireAfterWrite(Duration.ofHours(1)));
    if (!options.memTableFactoryName().startsWith("Hash")) {
      throw new BenchException("a generation's memtable is %s", options.memTableFactoryName());
    }
    return options;
  }

  @Override
  public String toString() {
    return Printable.name(this);
  }
}
