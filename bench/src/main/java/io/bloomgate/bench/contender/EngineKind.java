package io.bloomgate.bench.contender;

import io.bloomgate.bench.harness.Printable;
import java.nio.file.Path;
import org.rocksdb.RocksDBException;

/** A way to answer lookups from one RocksDB tree. */
public enum EngineKind {
  /** RocksDB as it comes, which is without filters. */
  DEFAULT("RocksDB, default"),
  /** RocksDB with Bloom(10) and a memtable Bloom: the peer that ratios refer to. */
  BLOOM("RocksDB, Bloom(10)"),
  /** The same, with Bloomgate's filter memory added to its own. */
  SAME_MEMORY("RocksDB, same memory"),
  /** Guava's filter at 1%, in front of {@link #BLOOM}. */
  GUAVA("Guava + RocksDB"),
  BLOOMGATE("Bloomgate");

  static final double USUAL_BLOOM_BITS = 10;

  private final String label;

  EngineKind(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Opens or creates a directory, without waiting for filters and without Guava's. */
  public Engine open(Path directory, EngineOptions options) throws RocksDBException {
    // A reader takes the size of each filter from its file, not from the options.
    return this == BLOOMGATE
        ? new GateEngine(directory, options)
        : RocksEngine.open(directory, this == DEFAULT ? 0 : USUAL_BLOOM_BITS, options);
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return Printable.name(this);
  }
}
