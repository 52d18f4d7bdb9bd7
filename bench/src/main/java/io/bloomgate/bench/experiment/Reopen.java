package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.contender.RocksDatabase;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Timing;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.rocksdb.RocksDBException;

/** How soon a store is fully filtered after it is opened, with and without saved filters. */
public final class Reopen {
  private static final int READ_BACK = 10_000;

  /** What is timed. Each starts from a closed directory. */
  public enum Step {
    ROCKSDB_OPEN("RocksDB: open"),
    ROCKSDB_SCAN("RocksDB: open and scan the keys"),
    BUILD("Bloomgate: open and build the filters"),
    LOAD("Bloomgate: open with saved filters");

    private final String label;

    Step(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }
  }

  private final Dataset data;
  private final Settings settings;
  private final Lookups readBack;

  private Reopen(Dataset data, Settings settings) {
    this.data = data;
    this.settings = settings;
    this.readBack = Lookups.uniform(data, Math.min(READ_BACK, data.size()), 0.5);
  }

  public static Map<Step, Timing> measure(
      Dataset data, Tree tree, Settings settings, Rounds rounds, Progress progress)
      throws Exception {
    Reopen reopen = new Reopen(data, settings);
    Path plain = tree.flushedCopy();
    Path saved = tree.flushedCopy();
    progress.during("Building Bloomgate's filters", () -> reopen.openGate(saved, false));

    Map<Step, Rounds.Task<Double>> tasks = new EnumMap<>(Step.class);
    tasks.put(Step.ROCKSDB_OPEN, () -> reopen.openRocks(plain, false));
    tasks.put(Step.ROCKSDB_SCAN, () -> reopen.openRocks(plain, true));
    tasks.put(Step.BUILD, () -> reopen.openGate(tree.flushedCopy(), false));
    tasks.put(Step.LOAD, () -> reopen.openGate(saved, true));
    return rounds.time(tasks, progress);
  }

  private double openRocks(Path directory, boolean scan) throws RocksDBException {
    long start = System.nanoTime();
    try (RocksDatabase db = RocksDatabase.tuned(directory, settings)) {
      if (scan && db.scanKeys() != data.size()) {
        throw new BenchException("wrong answer: a scan did not return %d keys", data.size());
      }
      return (double) (System.nanoTime() - start);
    }
  }

  private double openGate(Path directory, boolean hasSavedFilters) {
    long start = System.nanoTime();
    try (GateDatabase db = new GateDatabase(directory, settings)) {
      db.awaitFilters();
      long nanos = System.nanoTime() - start;
      GateStats stats = db.store().stats();
      if (hasSavedFilters && stats.rebuilds() > 0) {
        throw new BenchException("a cleanly closed store scanned its keys again when it reopened");
      }
      db.lookUp(readBack, 0, readBack.size());
      return (double) nanos;
    }
  }
}
