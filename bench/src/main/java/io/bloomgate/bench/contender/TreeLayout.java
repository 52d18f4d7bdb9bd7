package io.bloomgate.bench.contender;

import io.bloomgate.bench.harness.Printable;

/** How a dataset is spread over RocksDB's levels, which decides how many filters a miss probes. */
public enum TreeLayout {
  /** Three overlapping sorted runs and a memtable, as writes leave them, but built directly. */
  LEVELED,
  /** Whatever ordinary writes in random order leave. Slow to load, and different each time. */
  WRITTEN,
  /** One sorted run and an empty memtable: RocksDB's best case. */
  COMPACTED;

  @Override
  public String toString() {
    return Printable.name(this);
  }
}
