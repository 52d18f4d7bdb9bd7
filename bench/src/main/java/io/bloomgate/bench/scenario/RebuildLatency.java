package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.store.KeyValueStore;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.rocksdb.RocksDBException;

/**
 * The latency of one reader while segments are being rebuilt, and while upkeep is idle. Rebuilds
 * are provoked as an application would provoke them: by looking up keys that it has deleted.
 */
public final class RebuildLatency {
  private static final int DELETE_ONE_IN = 64;
  private static final int MAX_LOOKUPS = 2_000_000;
  private static final int MAX_IDLE_LOOKUPS = 400_000;
  private static final int CHUNK = 200;
  private static final int CHUNKS_PER_LOOK = 64;

  /**
   * Such a rebuild waits for fifty times the length of a scan. After that and this, no more are
   * expected.
   */
  private static final Duration SPARE_TIME = Duration.ofSeconds(2);

  private record Latencies(Histogram absent, Histogram present) {
    Latencies() {
      this(new Histogram(3), new Histogram(3));
    }
  }

  private final KeyValueStore<byte[], byte[]> store;
  private final Client<byte[]> client;
  private final LookupStream lookups;
  private final LookupLoop<byte[]> loop;
  private int step;

  private RebuildLatency(GateEngine gate, Dataset data) {
    SplittableRandom random = new SplittableRandom(data.seed());
    // Odd indexes only, because some even ones are deleted.
    IntUnaryOperator odd = unused -> 2 * random.nextInt(data.size() / 2 - 1) + 1;
    store = gate.store();
    client = gate.client(Codec.bytes(), data.valueBytes());
    lookups = LookupStream.mixed(data, Math.min(MAX_LOOKUPS, data.size()), 0.5, odd);
    loop = new LookupLoop<>(lookups, Codec.bytes());
  }

  /** Measures a store that holds {@code data}, and deletes a few of its keys. */
  public static void measure(Harness harness, GateEngine gate, Dataset data) throws Exception {
    gate.awaitFilters();
    LookupStream deleted =
        LookupStream.deleted(data, data.size() / DELETE_ONE_IN, step -> step * DELETE_ONE_IN);
    Stream.of(deleted.keys()).forEach(gate.store()::delete);
    gate.awaitFilters();
    RebuildLatency reader = new RebuildLatency(gate, data);
    System.gc();

    // The idle store is read before the rebuilds and after them, so that drift cancels out.
    int idleLookups = Math.min(MAX_IDLE_LOOKUPS, data.size());
    Latencies idle = new Latencies();
    reader.read(idleLookups, new Latencies());
    reader.read(idleLookups, idle);
    GateStats before = gate.store().stats();
    LookupLoop.getEach(gate, deleted);
    Latencies busy = reader.readWhileRebuilding(before.rebuilds() + before.segments());
    gate.awaitFilters();
    reader.read(idleLookups, idle);

    GateStats upkeep = gate.store().stats().minus(before);
    harness.println(
        "Rebuilds: %s, in %s of CPU time"
            .formatted(upkeep.rebuilds(), Units.time((double) upkeep.upkeepNanos())));
    TextTable table = new TextTable();
    addRow(table, "absent, idle", idle.absent, idle.absent);
    addRow(table, "absent, rebuilding", busy.absent, idle.absent);
    addRow(table, "present, idle", idle.present, idle.present);
    addRow(table, "present, rebuilding", busy.present, idle.present);
    harness.println(table);
  }

  /** Never waits for the filters, because a waiter lifts the throttle that is being measured. */
  private Latencies readWhileRebuilding(long lastRebuild) throws RocksDBException {
    Latencies during = new Latencies();
    Latencies between = new Latencies();
    long lastSeen = System.nanoTime();
    long patience = 50 * store.stats().upkeepNanos() + SPARE_TIME.toNanos();
    boolean wasBusy = true;
    for (int chunk = 0; System.nanoTime() - lastSeen < patience; chunk++) {
      // The statistics take RocksDB's mutex, so they are read seldom, and only between rebuilds.
      if (!wasBusy && chunk % CHUNKS_PER_LOOK == 0 && store.stats().rebuilds() >= lastRebuild) {
        break;
      }
      boolean busy =
          store.segments().stream().anyMatch(s -> s.state() == SegmentInfo.State.REBUILDING);
      read(CHUNK, busy ? during : between);
      lastSeen = busy ? System.nanoTime() : lastSeen;
      wasBusy = busy;
    }
    return during;
  }

  private void read(int count, Latencies into) throws RocksDBException {
    BenchException.throwIfInterrupted();
    for (int i = 0; i < count; i++, step = (step + 1) % lookups.size()) {
      (lookups.isAbsent(step) ? into.absent : into.present).recordValue(loop.latency(client, step));
    }
  }

  private static void addRow(TextTable table, String reads, Histogram seen, Histogram idle) {
    table.row().label("reads", reads).count("lookups", seen.getTotalCount());
    table.time("p50", percentile(seen, 50)).time("p99", percentile(seen, 99));
    table.time("p99.9", percentile(seen, 99.9)).time("max", percentile(seen, 100));
    table.ratio("p99 vs idle", percentile(seen, 99) / percentile(idle, 99));
  }

  private static double percentile(Histogram nanos, double percent) {
    return nanos.getTotalCount() == 0 ? Double.NaN : (double) nanos.getValueAtPercentile(percent);
  }
}
