package io.bloomgate.internal;

import io.bloomgate.internal.Policy.Shape;
import io.bloomgate.internal.Segment.Origin;
import io.bloomgate.internal.Segments.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the start of a run of neighbouring segments by one new segment, in the steps that {@link
 * LiveTable} describes.
 *
 * <p>That one operation builds, grows, shrinks, merges and splits. If the run holds too many keys,
 * the new segment ends early. What is left of the old segment there keeps its old filter, which
 * still covers it, and is rebuilt in its turn.
 */
final class Rebuild {
  /** After this long, the thread goes to other gates, and the rebuild is tried again. */
  private static final long LANDING_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Upkeep upkeep;
  private final Segments.Config config;
  private final LiveTable live;
  private final Table table;
  private final List<Segment> run;
  private final Shares shares;
  private final Pace pace;
  private final WriteLog log;

  private final long startNanos = System.nanoTime();
  private final long estimatedKeys;
  private final double density;
  private final boolean growing;
  private final long keysBefore;
  private final long deletesBefore;
  private final long rangeDeletesBefore;

  Rebuild(Upkeep upkeep, Table table, List<Segment> run, Shares shares, Pace pace) {
    this.upkeep = upkeep;
    this.config = upkeep.config;
    this.live = upkeep.live;
    this.table = table;
    this.run = run;
    this.shares = shares;
    this.pace = pace;
    this.log = new WriteLog(upkeep.policy.splits());
    this.estimatedKeys = run.stream().mapToLong(Segment::liveKeys).sum();
    this.density =
        run.stream().mapToDouble(s -> s.observed.demand()).sum()
            / Policy.budgetedKeys(estimatedKeys);
    this.growing = run.stream().anyMatch(Segment::isGrowing);
    this.keysBefore = run.stream().mapToLong(Segment::keys).sum();
    this.deletesBefore = deletes();
    this.rangeDeletesBefore = rangeDeletes();
  }

  /** Returns the new segment, or null if the rebuild was overtaken or called off. */
  @Nullable Segment run() throws Exception {
    Piece piece =
        new Piece(
            upkeep.hasher,
            upkeep.policy,
            estimatedKeys,
            growing,
            this::reserve,
            () -> {
              pace.rest();
              return isWanted();
            });
    try {
      List<Flight> flights = live.startLog(run, log);
      config.steps().accept(Step.RECORDING);
      if (!awaitLanding(flights)) {
        return null;
      }
      config.steps().accept(Step.LANDED);
      byte[] from = run.get(0).from;
      byte[] to = run.get(run.size() - 1).to;
      config.source().scan(from, to, piece);
      config.steps().accept(Step.SCANNED);
      if (log.isIncomplete()) {
        throw new IllegalStateException(
            "More keys were written during the scan than fit in memory");
      }
      if (piece.isAbandoned()) {
        return null;
      }
      Segment built = piece.finish(from, to);
      return publish(built) ? built : null;
    } finally {
      live.stopLog(run, log);
      piece.release();
      config.budget().settle(upkeep);
    }
  }

  private boolean isWanted() {
    return !upkeep.isClosed() && live.table() == table && !log.isIncomplete();
  }

  private boolean awaitLanding(List<Flight> flights) {
    long start = System.nanoTime();
    while (!flights.stream().allMatch(Flight::hasLanded)) {
      if (!isWanted() || System.nanoTime() - start > LANDING_NANOS) {
        return false;
      }
      LockSupport.parkNanos(50_000);
    }
    return true;
  }

  /** Takes memory for a filter of {@code keys} from the budget. */
  private Shape reserve(long keys, boolean replacesRun) {
    Policy policy = upkeep.policy;
    long wanted = Math.min(policy.wantedBytes(keys, growing), shares.allowance(keys, density));
    long replaced = replacesRun ? run.stream().mapToLong(Segment::filterBytes).sum() : 0;
    return policy.shape(keys, growing, config.budget().reserve(upkeep, wanted, replaced));
  }

  private boolean publish(Segment built) {
    built.wasGrowing = growing && built.origin == Origin.PROVISIONAL;
    built.buildNanos = System.nanoTime() - startNanos;
    built.since = live.version() + 1;

    List<Segment> all = table.segments();
    int index = table.indexOf(built.from);
    List<Segment> next = new ArrayList<>(all.subList(0, index));
    next.add(built);
    long keysLeft = built.scannedKeys;
    for (; index < all.size() && isCovered(all.get(index), built); index++) {
      built.observed.inherit(all.get(index).observed, 1);
      keysLeft -= all.get(index).liveKeys();
    }
    if (built.to != null && !Arrays.equals(built.to, all.get(index).from)) {
      next.add(restOf(all.get(index++), built.to, built, Math.max(0, keysLeft)));
    }
    if (hasShedKeys(built)) {
      built.observed.resetPatience();
    }
    next.addAll(all.subList(index, all.size()));
    Table nextTable = new Table(next);

    // Most of the log is added without the lock, which writers need.
    replay(live.takeEntries(log), built);
    config.steps().accept(Step.BUILT);
    upkeep.publishing.lock();
    try {
      return live.publish(table, nextTable, () -> complete(built));
    } finally {
      upkeep.publishing.unlock();
    }
  }

  /** Returns whether the scan found a sixteenth of the old filters' keys gone. */
  private boolean hasShedKeys(Segment built) {
    return Arrays.equals(built.to, run.get(run.size() - 1).to)
        && built.scannedKeys < keysBefore - keysBefore / 16;
  }

  private static boolean isCovered(Segment old, Segment built) {
    return built.to == null || old.endsBy(built.to);
  }

  private Segment restOf(Segment old, byte[] from, Segment built, long keysTaken) {
    long keys = Math.max(0, old.liveKeys() - keysTaken);
    Origin origin = old.origin == Origin.UNSCANNED ? Origin.UNSCANNED : Origin.PROVISIONAL;
    // The keys that left still fill the filter.
    long capacity = Math.max(0, old.capacity - keysTaken);
    Segment rest = new Segment(from, old.to, old.bits, origin, keys, capacity);
    rest.since = old.since;
    rest.wasGrowing = old.isGrowing();
    double share = (keys + 1.0) / (keys + keysTaken + 2);
    rest.observed.inherit(old.observed, share);
    built.observed.inherit(old.observed, 1 - share);
    return rest;
  }

  private boolean complete(Segment built) {
    replay(log.takeEntries(), built);
    if (built.bits != null) {
      built.adds += log.hashes.addTo(built.bits, log.hashes.size());
    } else {
      built.adds += log.hashes.size();
    }
    // The scan may have seen keys that were deleted while it ran.
    built.deleted.add(Math.min(built.keys(), deletes() - deletesBefore));
    built.rangeDeletes = rangeDeletes() - rangeDeletesBefore;
    return !log.isIncomplete();
  }

  private static void replay(List<WriteLog.Entry> entries, Segment built) {
    for (WriteLog.Entry entry : entries) {
      if (!built.endsBy(entry.key())
          && (built.bits == null || built.bits.addExclusively(entry.hash()))) {
        built.adds++;
      }
    }
  }

  private long deletes() {
    return run.stream().mapToLong(segment -> segment.deleted.sum()).sum();
  }

  private long rangeDeletes() {
    return run.stream().mapToLong(segment -> segment.rangeDeletes).sum();
  }
}
