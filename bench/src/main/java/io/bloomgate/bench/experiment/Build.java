package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.contender.Leak;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import java.nio.file.Path;

/**
 * What it took to build the filters of a database that plain RocksDB wrote.
 *
 * @param nanos from the start of the open until every segment was built
 */
public record Build(int keys, long nanos, GateStats stats, Leak leak) {
  private static final int MAX_LOOKUPS = 1_000_000;

  public static Build measure(Dataset data, Tree tree, Settings settings) throws Exception {
    Path directory = tree.flushedCopy();
    long start = System.nanoTime();
    try (GateDatabase db = new GateDatabase(directory, settings)) {
      db.awaitFilters();
      long nanos = System.nanoTime() - start;
      GateStats stats = db.store().stats();
      Lookups lookups = Lookups.uniform(data, Math.min(MAX_LOOKUPS, data.size()), 0.95);
      return new Build(data.size(), nanos, stats, db.probe(lookups));
    }
  }
}
