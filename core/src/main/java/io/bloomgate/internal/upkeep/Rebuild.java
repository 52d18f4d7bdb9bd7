package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.Replacement;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import io.bloomgate.internal.upkeep.RebuildPolicy.Shape;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Scans the keys of some neighbouring segments into a new one. That one operation builds, grows,
 * shrinks, merges and splits. If there are too many keys, the new segment ends early, and the rest
 * is rebuilt in its turn.
 */
final class Rebuild {
  /** If earlier writes take longer than this, the thread goes to other gates and comes back. */
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long POLL_NANOS = 50_000;

  private final Upkeep upkeep;
  private final UpkeepEnvironment environment;
  private final FilterBudget budget;
  private final List<Segment> run;
  private final BudgetAllocation allocation;
  private final RebuildThrottle throttle;
  private final Replacement replacement;
  private final long estimatedKeys;
  private final double demandPerKey;

  Rebuild(
      Upkeep upkeep,
      SegmentTable table,
      List<Segment> run,
      BudgetAllocation allocation,
      RebuildThrottle throttle) {
    this.upkeep = upkeep;
    this.environment = upkeep.environment;
    this.budget = upkeep.config.budget();
    this.run = run;
    this.allocation = allocation;
    this.throttle = throttle;
    this.replacement = new Replacement(upkeep.live, table, run, upkeep.policy.splits());
    this.estimatedKeys = run.stream().mapToLong(Segment::liveKeys).sum();
    this.demandPerKey =
        run.stream().mapToDouble(segment -> segment.stats().demand()).sum()
            / RebuildPolicy.budgetedKeys(estimatedKeys);
  }

  /** Returns the new segment, or null if the rebuild was called off. */
  @Nullable Segment run() throws Exception {
    SegmentBuilder builder =
        new SegmentBuilder(
            upkeep.hasher,
            upkeep.policy,
            estimatedKeys,
            replacement.isGrowing(),
            this::reserve,
            () -> {
              throttle.rest();
              return isWanted();
            });
    try {
      replacement.startLog();
      environment.reached(RebuildStep.LOG_STARTED);
      if (!awaitEarlierWrites()) {
        return null;
      }
      environment.reached(RebuildStep.EARLIER_WRITES_ENDED);
      replacement.scan(upkeep.config.source(), builder);
      environment.reached(RebuildStep.SCANNED);
      if (builder.isAbandoned()) {
        return null;
      }
      Segment built = builder.finish(replacement.from(), replacement.to());
      SegmentTable next = replacement.prepare(built);
      environment.reached(RebuildStep.READY_TO_PUBLISH);
      upkeep.publishLock().lock();
      try {
        return replacement.publish(built, next) ? built : null;
      } finally {
        upkeep.publishLock().unlock();
      }
    } finally {
      replacement.stopLog();
      builder.release();
      budget.endReservations(upkeep);
    }
  }

  private boolean isWanted() {
    return !upkeep.isClosed() && replacement.canSucceed();
  }

  private boolean awaitEarlierWrites() {
    long start = environment.nanoTime();
    while (!replacement.earlierWritesHaveEnded()) {
      if (!isWanted() || environment.nanoTime() - start > MAX_WAIT_NANOS) {
        return false;
      }
      environment.pause(POLL_NANOS);
    }
    return true;
  }

  /** Takes memory for a filter of {@code keys} from the budget. */
  private Shape reserve(long keys, boolean replacesRun) {
    RebuildPolicy policy = upkeep.policy;
    boolean growing = replacement.isGrowing();
    long wanted =
        Math.min(policy.wantedBytes(keys, growing), allocation.allowance(keys, demandPerKey));
    long replaced = replacesRun ? run.stream().mapToLong(Segment::filterBytes).sum() : 0;
    return policy.shape(keys, growing, budget.reserve(upkeep, wanted, replaced));
  }
}
