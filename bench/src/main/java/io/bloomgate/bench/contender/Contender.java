package io.bloomgate.bench.contender;

import io.bloomgate.bench.harness.Names;

/** A way to answer lookups from one RocksDB tree. */
public enum Contender {
  /** RocksDB as it comes, which is without filters. */
  DEFAULT("RocksDB, default"),
  /** RocksDB with Bloom(10) and a memtable Bloom: the peer that ratios refer to. */
  BLOOM("RocksDB, Bloom(10)"),
  /** The same, with Bloomgate's filter memory added to its own. */
  SAME_MEMORY("RocksDB, same memory"),
  /** Guava's filter at 1%, in front of {@link #BLOOM}. */
  GUAVA("Guava + RocksDB"),
  BLOOMGATE("Bloomgate");

  private final String label;

  Contender(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return Names.of(this);
  }
}
