package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.BenchException;
import java.time.Duration;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;

/**
 * The latency of one reader while segments are being rebuilt, and while upkeep is idle. Rebuilds
 * are provoked as an application would provoke them: by looking up keys that it has deleted.
 */
public final class RebuildLatency {
  private static final int DELETE_ONE_IN = 64;
  private static final int MAX_LOOKUPS = 2_000_000;
  private static final int MAX_IDLE_LOOKUPS = 400_000;
  private static final int CHUNK = 200;

  /** How long without a rebuild before no more are expected. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** Nanoseconds a lookup, one read of the clock included. */
  public record Latencies(Histogram absent, Histogram present) {
    Latencies() {
      this(new Histogram(3), new Histogram(3));
    }
  }

  /**
   * What the reader saw.
   *
   * @param idle from before the rebuilds and after them, so that drift cancels out
   * @param upkeep what upkeep did from the first provocation on
   */
  public record Result(Latencies idle, Latencies rebuilding, GateStats upkeep) {}

  private final GateDatabase db;
  private final Lookups lookups;
  private int step;

  private RebuildLatency(GateDatabase db, Dataset data) {
    this.db = db;
    SplittableRandom random = new SplittableRandom(data.seed());
    // Odd indexes only, because some even ones are deleted.
    this.lookups =
        Lookups.mixed(
            data,
            Math.min(MAX_LOOKUPS, data.size()),
            0.5,
            unused -> 2 * random.nextInt(data.size() / 2 - 1) + 1);
  }

  /** Measures a store that holds {@code data}, and deletes a few of its keys. */
  public static Result measure(GateDatabase db, Dataset data) {
    db.awaitFilters();
    Lookups deleted =
        Lookups.deleted(data, data.size() / DELETE_ONE_IN, step -> step * DELETE_ONE_IN);
    for (int step = 0; step < deleted.size(); step++) {
      db.store().delete(deleted.key(step));
    }
    db.awaitFilters();
    RebuildLatency reader = new RebuildLatency(db, data);
    System.gc();

    int idleLookups = Math.min(MAX_IDLE_LOOKUPS, data.size());
    Latencies idle = new Latencies();
    Latencies rebuilding = new Latencies();
    reader.read(idleLookups, new Latencies());
    reader.read(idleLookups, idle);
    GateStats before = db.store().stats();
    db.lookUp(deleted, 0, deleted.size());
    reader.readWhileRebuilding(before.rebuilds() + before.segments(), rebuilding);
    db.awaitFilters();
    reader.read(idleLookups, idle);
    return new Result(idle, rebuilding, db.store().stats().minus(before));
  }

  /** Never waits for the filters, because a waiter lifts the throttle that is being measured. */
  private void readWhileRebuilding(long lastRebuild, Latencies latencies) {
    Latencies betweenRebuilds = new Latencies();
    long lastSeen = System.nanoTime();
    while (db.store().stats().rebuilds() < lastRebuild
        && System.nanoTime() - lastSeen < PATIENCE.toNanos()) {
      if (db.store().segments().stream().anyMatch(s -> s.state() == SegmentInfo.State.REBUILDING)) {
        read(CHUNK, latencies);
        lastSeen = System.nanoTime();
      } else {
        read(CHUNK, betweenRebuilds);
      }
    }
  }

  private void read(int count, Latencies latencies) {
    BenchException.throwIfInterrupted();
    for (int i = 0; i < count; i++) {
      long start = System.nanoTime();
      db.lookUp(lookups, step, step + 1);
      long nanos = System.nanoTime() - start;
      (lookups.isAbsent(step) ? latencies.absent : latencies.present).recordValue(nanos);
      step = (step + 1) % lookups.size();
    }
  }
}
