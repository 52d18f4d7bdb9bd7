package io.bloomgate.bench.scenario;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Longs;
import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.ExpiringKind;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.EventIds;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.rocksdb.RocksDBException;

/** One contender's turn in an {@link ExpiryCase}: a new store, its warm-up, and the timed steps. */
final class ExpiryRun {
  /** The events that are made at once. Gets and scans come between two such steps. */
  static final int STEP = 4_000;

  static final int BATCH = 500;
  static final int SCANNED = 10;

  /** A stretch is a tenth of a generation, so a turnover is not lost among quiet calls. */
  private static final int STRETCHES_PER_WINDOW = 30;

  /** What a turn gave besides its time. CPU time and bytes written are for one event. */
  record Figures(
      double cpuNanos,
      double writtenBytes,
      double diskBytes,
      double windowsInTtl,
      double filterBytes,
      double rebuilds,
      double p999,
      double worstP999,
      double slowest,
      double firstScan,
      double nextScans)
      implements Serializable {}

  private final ExpiryCase timed;
  private final ExpiringKind kind;
  private final Path directory;
  private final int window;
  private final int stepsPerWindow;
  private final EventIds ids;

  /** The wall clock before each step, by the number of its first new id. */
  private final NavigableMap<Long, Long> stepMillis = new TreeMap<>();

  private final Histogram calls = new Histogram(3);
  private final Histogram stretch = new Histogram(3);
  private final long[] firstScans = new long[10];
  private long worstP999;
  private long events;
  private Engine engine;
  private Client<byte[]> client;

  /** TtlDB's, once its pace is known. Always 0 for Bloomgate. */
  private Duration ttl = Duration.ZERO;

  ExpiryRun(ExpiryCase timed, ExpiringKind kind, Path scratch, int window, long seed)
      throws IOException, RocksDBException {
    this.timed = timed;
    this.kind = kind;
    this.window = window;
    directory = scratch.resolve("store");
    stepsPerWindow = steps(EventIds.eventsOf(window));
    ids = new EventIds(window, seed);
    Workspace.deleteTree(directory);
    engine = kind.open(directory, kind == ExpiringKind.BLOOMGATE ? ids.duration() : ttl, ids);
    client = engine.client(Codec.bytes(), Long.BYTES);
  }

  static int steps(long events) {
    return (int) ((events + STEP - 1) / STEP);
  }

  /** Brings the store to its steady state, and returns the work that is timed. */
  Work warmedUp() throws Exception {
    try {
      warmUp();
    } catch (Exception e) {
      engine.close();
      throw e;
    }
    calls.reset();
    stretch.reset();
    worstP999 = 0;
    events = 0;
    double rebuildsBefore = ofGate(GateStats::rebuilds);
    double writtenBefore = Machine.bytesWritten();
    long cpuBefore = Machine.cpuNanos();
    long start = System.nanoTime();
    long[] elapsed = new long[1];
    return new Work(operations -> prepare())
        .maxStep(timed.operationsPerStep)
        .closing(engine)
        .awaitUpkeep(
            () -> {
              elapsed[0] = System.nanoTime() - start;
              engine.awaitFilters();
            })
        .afterTurn(
            () -> {
              awaitBackgroundWork();
              double cpu = (double) (Machine.cpuNanos() - cpuBefore);
              double windows = (double) events / (double) EventIds.eventsOf(window);
              // The last stretch is too short for a percentile of its own.
              calls.add(stretch);
              return new Figures(
                  cpu / (double) events,
                  (Machine.bytesWritten() - writtenBefore) / (double) events,
                  (double) diskBytes(),
                  ttl.isZero() ? 1 : windows * (double) ttl.toNanos() / (double) elapsed[0],
                  ofGate(GateStats::filterBytes),
                  ofGate(GateStats::rebuilds) - rebuildsBefore,
                  (double) calls.getValueAtPercentile(99.9),
                  (double) worstP999,
                  (double) calls.getMaxValue(),
                  (double) firstScans[0],
                  LongStream.of(firstScans).skip(1).average().orElseThrow());
            });
  }

  private void warmUp() throws Exception {
    // The first generation is dropped after a window and a third.
    int third = stepsPerWindow / 3 + 1;
    run(stepsPerWindow - third, false);
    long start = System.nanoTime();
    run(third, false);
    if (kind != ExpiringKind.BLOOMGATE) {
      double seconds = (double) (System.nanoTime() - start) / 1e9 * stepsPerWindow / third;
      ttl = Duration.ofSeconds(Math.max(1, Math.round(seconds)));
      // RocksJava can set a TTL only when it opens.
      engine.close();
      engine = kind.open(directory, ttl, ids);
      client = engine.client(Codec.bytes(), Long.BYTES);
    }
    run(third, false);
    if (timed == ExpiryCase.SCAN) {
      for (int i = 0; i < firstScans.length; i++) {
        Work.Step scan = reads(1);
        long before = System.nanoTime();
        scan.run();
        firstScans[i] = System.nanoTime() - before;
      }
      // Until the generations that were written before any scan have gone.
      run(stepsPerWindow + third, true);
    }
  }

  private void run(int steps, boolean mayScan) throws Exception {
    for (int i = 0; i < steps; i++) {
      BenchException.throwIfInterrupted();
      (timed == ExpiryCase.SCAN && !mayScan ? writes() : prepare()).run();
    }
  }

  private Work.Step prepare() throws Exception {
    if (timed == ExpiryCase.GET_ABSENT || timed == ExpiryCase.SCAN) {
      writes().run();
      return reads(timed.operationsPerStep);
    }
    if (stretch.getTotalCount() >= EventIds.eventsOf(window) / STRETCHES_PER_WINDOW) {
      worstP999 = Math.max(worstP999, stretch.getValueAtPercentile(99.9));
      calls.add(stretch);
      stretch.reset();
    }
    return writes();
  }

  private Work.Step writes() {
    long firstNew = ids.issued();
    stepMillis.put(firstNew, System.currentTimeMillis());
    long[] numbers = ids.next(STEP);
    List<byte[]> keys = Arrays.stream(numbers).mapToObj(ids::id).toList();
    List<byte[]> values = Arrays.stream(numbers).mapToObj(Longs::toByteArray).toList();
    events += STEP;
    if (timed == ExpiryCase.PUT_IF_ABSENT || timed == ExpiryCase.LATENCY) {
      boolean timesCalls = timed == ExpiryCase.LATENCY;
      return () -> {
        for (int i = 0; i < STEP; i++) {
          long start = timesCalls ? System.nanoTime() : 0;
          boolean stored = client.putIfAbsent(keys.get(i), values.get(i));
          if (timesCalls) {
            stretch.recordValue(System.nanoTime() - start);
          }
          check(numbers[i], firstNew, stored);
          ids.delivered(1);
        }
      };
    }
    return () -> {
      for (int from = 0; from < STEP; from += BATCH) {
        int to = from + BATCH;
        boolean[] stored = client.putAllIfAbsent(keys.subList(from, to), values.subList(from, to));
        for (int i = from; i < to; i++) {
          check(numbers[i], firstNew, stored[i - from]);
        }
        ids.delivered(BATCH);
      }
    };
  }

  private void check(long number, long firstNew, boolean stored) {
    if (number >= firstNew) {
      Answers.require(stored, "a new id was called seen");
    } else if (stored) {
      // A TtlDB that has slowed down may rightly have dropped an id that is older than its TTL.
      long age = System.currentTimeMillis() - stepMillis.floorEntry(number).getValue();
      Answers.require(
          !ttl.isZero() && age >= ttl.toMillis(), "a repeat within the window was called new");
    }
  }

  private Work.Step reads(int count) {
    byte[][] keys = Stream.generate(ids::absentId).limit(count).toArray(byte[][]::new);
    if (timed == ExpiryCase.GET_ABSENT) {
      return () -> {
        for (byte[] key : keys) {
          Answers.require(client.get(key) == null, "an absent id was found");
        }
      };
    }
    // No scan starts among the last sixteenth of the ids, so each has enough entries before it.
    Stream.of(keys).forEach(key -> key[0] = (byte) Integer.remainderUnsigned(key[0], 240));
    return () -> {
      for (byte[] key : keys) {
        int found =
            client.scan(
                key,
                true,
                SCANNED,
                value -> Answers.require(value.length == Long.BYTES, "a scan gave a wrong value"));
        Answers.require(found == SCANNED, "a scan ended early");
      }
    };
  }

  /** Two quiet looks in a row, since a flush that ends may start a compaction. */
  private void awaitBackgroundWork() throws Exception {
    engine.awaitFilters();
    for (int quiet = 0; quiet < 2; quiet = isBusy() ? 0 : quiet + 1) {
      Thread.sleep(10);
    }
  }

  private boolean isBusy() throws RocksDBException {
    return engine.property("rocksdb.num-running-flushes") > 0
        || engine.property("rocksdb.num-running-compactions") > 0;
  }

  private long diskBytes() throws IOException {
    return MoreFiles.listFiles(directory).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private double ofGate(ToLongFunction<GateStats> figure) {
    return engine instanceof GateEngine gate
        ? (double) figure.applyAsLong(gate.store().stats())
        : Double.NaN;
  }
}
