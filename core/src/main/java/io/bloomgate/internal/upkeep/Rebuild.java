package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.Replacement;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import io.bloomgate.internal.upkeep.RebuildPolicy.Room;
import io.bloomgate.internal.upkeep.RebuildPolicy.Shape;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Scans the keys of some neighbouring segments into a new one. That one operation builds, grows,
 * shrinks, merges, splits and seals. If there are too many keys, the new segment ends early, and
 * the rest is rebuilt in its turn.
 *
 * <p>It never waits on a thread that other gates need. {@link #advance} does a little, and says
 * when to call it again.
 */
final class Rebuild {
  /** What {@link #advance} returns when the rebuild has been published or called off. */
  static final long ENDED = -1;

  /** Earlier writes nearly always end within one such pause. */
  private static final long SHORT_WAIT_NANOS = 50_000;

  private static final long LONG_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  final RebuildPlanner.Job job;
  private final Upkeep upkeep;
  private final UpkeepEnvironment environment;
  private final FilterBudget budget;
  private final List<Segment> run;
  private final BudgetAllocation allocation;
  private final Replacement replacement;
  private final SegmentBuilder builder;
  private final ScanSlices scan;
  private final MemoryPool.Reservation besideOldFilter;
  private final boolean growing;
  private final double demandPerKey;

  /** The last step that has been passed. */
  private @Nullable RebuildStep step;

  private @Nullable Segment built;
  private @Nullable SegmentTable next;
  private boolean published;
  private boolean droppedFilters;

  Rebuild(Upkeep upkeep, RebuildPlanner.Job job, BudgetAllocation allocation) {
    this.job = job;
    this.upkeep = upkeep;
    this.environment = upkeep.environment;
    this.budget = upkeep.config.budget();
    this.run = job.run();
    this.allocation = allocation;
    boolean splits = upkeep.policy.splits();
    this.replacement =
        new Replacement(upkeep.live, job.table(), run, job.from(), splits, budget.workspace());
    this.besideOldFilter = budget.workspace().needed();
    this.growing = run.stream().anyMatch(Segment::isGrowing);
    long keys = sum(Segment::liveKeys);
    this.demandPerKey =
        run.stream().mapToDouble(segment -> segment.stats().demand()).sum()
            / RebuildPolicy.budgetedKeys(keys);
    this.builder =
        new SegmentBuilder(
            upkeep.hasher,
            upkeep.policy,
            replacement.seals() ? 0 : keys,
            growing,
            this::reserve,
            budget.workspace());
    this.scan =
        new ScanSlices(
            environment,
            builder,
            splits,
            this::isWanted,
            () -> RebuildPolicy.isUrgent(run.get(0)) || replacement.seals() || upkeep.isAwaited());
  }

  /**
   * Goes on as far as it can. Returns the time until it should be called again, or {@link #ENDED}.
   */
  long advance() throws Exception {
    if (step == null) {
      if (job.writesAreMany()) {
        replacement.logInto(builder.shareFilter());
      }
      replacement.startLog();
      passed(RebuildStep.LOG_STARTED);
    }
    if (!isWanted()) {
      return ENDED;
    }
    if (step == RebuildStep.LOG_STARTED) {
      if (!replacement.earlierWritesHaveEnded()) {
        environment.pause(SHORT_WAIT_NANOS);
        if (!replacement.earlierWritesHaveEnded()) {
          return LONG_WAIT_NANOS;
        }
      }
      passed(RebuildStep.EARLIER_WRITES_ENDED);
    }
    if (step == RebuildStep.EARLIER_WRITES_ENDED) {
      if (!scan.scanSlice(upkeep.config.source(), replacement.from(), replacement.to())) {
        return scan.restNanos();
      }
      passed(RebuildStep.SCANNED);
      if (scan.isAbandoned() || !isWanted()) {
        return ENDED;
      }
      prepare();
      passed(RebuildStep.READY_TO_PUBLISH);
    }
    return publish();
  }

  private void passed(RebuildStep reached) {
    step = reached;
    environment.reached(reached);
  }

  private void prepare() {
    Segment segment =
        builder.finish(replacement.from(), replacement.to(), replacement.addsMeanwhile());
    // A first build is not over if it had to guess the size of its filter, or got no memory for
    // one.
    boolean unfinished = run.get(0).isUnscanned() && !(segment.isCounted() && segment.hasFilter());
    ScanCost cost = unfinished ? ScanCost.NONE : scan.cost().plus(new ScanCost(1, 1));
    next = replacement.prepare(segment, cost, builder.alreadySet());
    built = segment;
  }

  private long publish() {
    if (!upkeep.publishLock().tryLock()) {
      return LONG_WAIT_NANOS;
    }
    try {
      published = built != null && next != null && replacement.publish(built, next);
      return ENDED;
    } finally {
      upkeep.publishLock().unlock();
    }
  }

  /** Gives back all that the rebuild holds, however it has ended. */
  void release() {
    stopLog();
    builder.release();
    besideOldFilter.release();
    budget.endReservations(upkeep);
  }

  /**
   * The part of {@link #release} that another thread may do while the scan hangs, once the gate is
   * closed.
   */
  void stopLog() {
    replacement.stopLog();
  }

  /** Returns the new segment, or null if none was published. */
  @Nullable Segment published() {
    return published ? built : null;
  }

  ScanCost cost() {
    return scan.cost();
  }

  /** Returns whether it was called off for lack of memory, which the next attempt will not need. */
  boolean ranOutOfRoom() {
    return droppedFilters || replacement.logHasOverflowed();
  }

  /** Returns whether writes have overflowed a log, and have not stopped since. */
  boolean writesWereMany() {
    return replacement.logHasOverflowed() || (job.writesAreMany() && replacement.loggedKeys() > 0);
  }

  private boolean isWanted() {
    return !upkeep.isClosed() && replacement.canSucceed();
  }

  /** Takes memory for a filter of {@code scanned} keys from the budget. */
  private Shape reserve(long scanned, boolean replacesRun) {
    RebuildPolicy policy = upkeep.policy;
    Room room = room(scanned, replacesRun);
    long wanted =
        Math.min(policy.wantedBytes(scanned, room), allocation.allowance(scanned, demandPerKey));
    long replaced = replacesRun && !replacement.seals() ? sum(Segment::filterBytes) : 0;
    long granted = budget.reserve(upkeep, wanted, replaced, besideOldFilter);
    if (granted == FilterBudget.NO_ROOM_FOR_BOTH) {
      // That calls this rebuild off. Lookups pass through while the next has the memory to itself.
      replacement.dropFilters();
      droppedFilters = true;
      granted = 0;
    }
    return policy.shape(scanned, room, granted);
  }

  /**
   * Returns enough room that the new filter does not fill before its keys have paid for the next
   * scan. That is usually a factor. But a queue has few keys and a costly scan, which steps over
   * all that was deleted, so there it follows from the cost.
   */
  private Room room(long scanned, boolean wholeRun) {
    if (replacement.seals()) {
      return upkeep.policy.roomAboveSeal(run.get(0), job.table().liveKeys(), scanned);
    }
    Room room =
        RebuildPolicy.room(growing, scanned, scan.cost().bytes() / Math.max(1, builder.count()));
    double forRetries = RebuildPolicy.roomForRetries(run.get(0), scanned);
    if (forRetries > 0) {
      room =
          room.atLeast(Math.max((double) room.keys(), scanned * (room.factor() - 1)) + forRetries);
    }
    // Whatever came during this scan will be in the filter from the start, and as much may come
    // during the next.
    if (!growing && replacement.addsMeanwhile() > scanned / 2) {
      room = room.atLeast(3.0 * replacement.addsMeanwhile());
    }
    if (!growing || job.isQuiet()) {
      return room;
    }
    long adds = sum(Segment::adds);
    ScanCost cost =
        step == RebuildStep.SCANNED
            ? scan.cost()
            : RebuildPlanner.costOf(run, Segment::estimatedCost);
    double writes = 1.25 * upkeep.account.writesForBytes((double) cost.bytes());
    long gone =
        wholeRun
            ? sum(Segment::keys) - replacement.addsMeanwhile() - scanned
            : sum(Segment::deletes);
    if (gone > adds / 2) {
      // The next scan will have more deleted keys to step over, and this one may leave a debt.
      double forBytes =
          upkeep.account.writesForBytes(cost.bytes() + upkeep.account.shortfall(cost));
      double forTime = upkeep.account.writesForTime(cost);
      writes = Math.max(2 * Math.max(forBytes, forTime), 8.0 * replacement.addsMeanwhile());
    }
    return room.atLeast(RebuildPolicy.limitByAdds(writes, adds));
  }

  private long sum(ToLongFunction<Segment> count) {
    return run.stream().mapToLong(count).sum();
  }
}
