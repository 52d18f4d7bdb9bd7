package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.ProcessIo;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.store.KeyValueStore;
import io.bloomgate.store.StoreBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * Runs a store under loads that are hard on upkeep, and shows how well it filters and what that
 * costs. After the first build nothing waits for the filters, as that would make upkeep hurry.
 */
public final class SteadyLoads {
  private static final int TICKS_A_SECOND = 100;
  private static final int LOOKUPS_A_TICK = 200;

  /** Linux keeps fifteen characters of a thread's name. */
  private static final String UPKEEP_THREADS = "bloomgate-upkeep".substring(0, 15);

  private enum Writes {
    NONE,
    GROWTH,
    WINDOW,
    ONE_KEY_RANGE_DELETES
  }

  /** With several families, they share a budget of four bits a key. */
  private record Load(
      String name,
      Writes writes,
      boolean ascending,
      int keys,
      int valueBytes,
      int writesASecond,
      int families) {
    long key(long n) {
      return ascending ? n << 20 : (n * 0x9E3779B97F4A7C15L) << 20;
    }
  }

  private final Harness harness;
  private final double seconds;
  private final SplittableRandom random = new SplittableRandom(1);

  public SteadyLoads(Harness harness, double seconds) {
    this.harness = harness;
    this.seconds = seconds;
  }

  /** {@code keys} is the size of the sliding window, and the other loads are in proportion. */
  public TextTable measure(int keys, int valueBytes) throws Exception {
    int rate = keys / 5;
    List<Load> loads =
        List.of(
            new Load("sliding window", Writes.WINDOW, false, keys, valueBytes, rate, 1),
            new Load("ascending window", Writes.WINDOW, true, keys, valueBytes, rate, 1),
            new Load("window, 10 KB values", Writes.WINDOW, false, keys / 20, 10_000, rate / 10, 1),
            new Load("queue", Writes.WINDOW, true, keys / 100, valueBytes, rate, 1),
            new Load("queue, random keys", Writes.WINDOW, false, keys / 100, valueBytes, rate, 1),
            new Load("growth, 1 KB values", Writes.GROWTH, false, keys, 1000, rate, 1),
            new Load("ascending, 1 KB values", Writes.GROWTH, true, keys, 1000, rate, 1),
            new Load(
                "range deletes, 100 KB values",
                Writes.ONE_KEY_RANGE_DELETES,
                true,
                keys / 10,
                100_000,
                1,
                1),
            new Load(
                "50 families, 4 bits a key", Writes.NONE, false, keys / 10, valueBytes, 0, 50));
    harness.workspace().requireSpace(2L * keys * (10_000 + (long) (200 * seconds)));
    TextTable table = new TextTable();
    for (Load load : loads) {
      Path directory = harness.workspace().newDirectory("steady");
      StoreBuilder builder = KeyValueStore.builder(directory);
      if (load.families > 1) {
        builder.filterBudgetBytes((long) load.families * load.keys / 2);
      }
      try (KeyValueStore<Long, byte[]> store = builder.open(Codec.int64(), Codec.bytes())) {
        harness
            .progress()
            .during("Running: " + load.name, () -> new Run(load, store).addRow(table));
      }
      Workspace.deleteTree(directory);
    }
    return table;
  }

  private final class Run {
    private final Load load;
    private final List<KeyValueStore<Long, byte[]>> families = new ArrayList<>();
    private final ProcessIo reads =
        new ProcessIo(ProcessHandle.current().pid(), ProcessIo.Direction.READ, UPKEEP_THREADS);
    private long oldest;
    private long next;
    private long bytesWritten;

    Run(Load load, KeyValueStore<Long, byte[]> store) {
      this.load = load;
      families.add(store);
      while (families.size() < load.families) {
        families.add(store.createFamily("family-" + families.size(), Codec.int64(), Codec.bytes()));
      }
      while (next < load.keys) {
        put();
      }
      store.flush();
      families.forEach(KeyValueStore::awaitFilters);
      bytesWritten = 0;
    }

    TextTable addRow(TextTable table) throws IOException, InterruptedException {
      long readBefore = reads.ofNamedThreads();
      long cpuBefore = sum(GateStats::upkeepNanos);
      long start = System.nanoTime();
      runFor((int) (seconds * TICKS_A_SECOND / 2));
      long lookups = sum(GateStats::lookups);
      long skipped = sum(GateStats::skipped);
      long rebuilds = sum(GateStats::rebuilds);
      runFor((int) (seconds * TICKS_A_SECOND / 2));
      return table
          .row()
          .label("load", load.name)
          .percent(
              "not skipped,\nsecond half",
              1
                  - (double) (sum(GateStats::skipped) - skipped)
                      / (sum(GateStats::lookups) - lookups))
          .count("rebuilds,\nsecond half", sum(GateStats::rebuilds) - rebuilds)
          .bytes("written", bytesWritten)
          .bytes("read by\nupkeep", reads.ofNamedThreads() - readBefore)
          .percent(
              "upkeep,\nof a core",
              (double) (sum(GateStats::upkeepNanos) - cpuBefore) / (System.nanoTime() - start));
    }

    private void runFor(int ticks) throws IOException, InterruptedException {
      long start = System.nanoTime();
      for (long tick = 0, writes = 0; tick < ticks; tick++) {
        for (; writes * TICKS_A_SECOND < tick * load.writesASecond; writes++) {
          write();
        }
        for (int i = 0; i < LOOKUPS_A_TICK; i++) {
          long absent = load.key(random.nextLong(oldest, next)) + random.nextInt(1, 1 << 20);
          if (families.get(random.nextInt(families.size())).contains(absent)) {
            throw new IllegalStateException("A key was found that was never stored: " + absent);
          }
        }
        // An upkeep thread ends when it has been idle for a second, and its count goes with it.
        if (tick % 25 == 0) {
          reads.ofNamedThreads();
        }
        TimeUnit.NANOSECONDS.sleep(
            start + (tick + 1) * 1_000_000_000 / TICKS_A_SECOND - System.nanoTime());
      }
    }

    private void write() {
      if (load.writes == Writes.ONE_KEY_RANGE_DELETES) {
        long key = load.key(random.nextLong(next));
        families.get(0).deleteRange(key, key + 1);
        bytesWritten += 2 * Long.BYTES;
        return;
      }
      put();
      if (load.writes == Writes.WINDOW) {
        families.get(0).delete(load.key(oldest++));
        bytesWritten += Long.BYTES;
      }
    }

    private void put() {
      byte[] value = new byte[load.valueBytes];
      random.nextBytes(value);
      long key = load.key(next++);
      families.forEach(family -> family.put(key, value));
      bytesWritten += Long.BYTES + value.length;
    }

    private long sum(ToLongFunction<GateStats> count) {
      return families.stream().map(KeyValueStore::stats).mapToLong(count).sum();
    }
  }
}
