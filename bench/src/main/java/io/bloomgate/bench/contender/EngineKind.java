package io.bloomgate.bench.contender;

import io.bloomgate.bench.harness.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.rocksdb.RocksDBException;

/** A way to answer lookups from one RocksDB tree. */
public enum EngineKind {
  /** RocksDB as it comes, which is without filters. */
  DEFAULT("RocksDB, default"),
  /** RocksDB with Bloom(10) and a memtable Bloom, and otherwise its usual table options. */
  BLOOM("RocksDB, Bloom(10)"),
  /**
   * RocksDB with all the options of a new store and its way to fill the block cache, and with
   * Bloomgate's filter memory added to its own.
   */
  SAME_MEMORY("RocksDB, same memory"),
  /** Guava's filter at 1%, in front of {@link #BLOOM}. */
  GUAVA("Guava + RocksDB"),
  BLOOMGATE("Bloomgate");

  /** Bloomgate and the two peers that its speed is given against. */
  public static final List<EngineKind> COMPARED = List.of(BLOOM, SAME_MEMORY, BLOOMGATE);

  /** The labels of those peers. */
  public static final List<String> PEER_LABELS = List.of(BLOOM.label, SAME_MEMORY.label);

  static final double USUAL_BLOOM_BITS = 10;

  private final String label;

  EngineKind(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Opens or creates a directory, without waiting for filters and without Guava's. */
  public Engine open(Path directory, EngineOptions options) throws IOException, RocksDBException {
    return switch (this) {
      case DEFAULT -> RocksEngine.open(directory, 0, options);
      case BLOOM, GUAVA -> RocksEngine.open(directory, USUAL_BLOOM_BITS, options);
      case SAME_MEMORY -> RocksEngine.openAsStore(directory, options);
      case BLOOMGATE -> new GateEngine(directory, options);
    };
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return Printable.name(this);
  }
}
