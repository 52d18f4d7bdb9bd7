package io.bloomgate.bench.contender;

import java.util.Locale;

/** How a dataset is spread over RocksDB's levels, which decides how many filters a miss probes. */
public enum Layout {
  /** Three overlapping sorted runs and a memtable, as writes leave them, but built directly. */
  LEVELED,
  /** Whatever ordinary writes in random order leave. Slow to load, and different each time. */
  WRITTEN,
  /** One sorted run and an empty memtable: RocksDB's best case. */
  COMPACTED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
