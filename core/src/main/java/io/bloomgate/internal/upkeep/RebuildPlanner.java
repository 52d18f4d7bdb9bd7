package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.background.BackOff;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what one gate rebuilds next, and when. Only the gate's upkeep task uses it.
 *
 * <p>A rebuild needs a <i>reason</i>, which is read from the segments as they are now, and it must
 * be <i>paid for</i>, by the rules of {@link ScanAccount}. The first scan of a range in this
 * process is free.
 */
final class RebuildPlanner {
  static final long NEVER = Long.MAX_VALUE;
  static final Duration FIRST_RETRY = Duration.ofMillis(100);
  private static final Duration LAST_RETRY = Duration.ofSeconds(60);

  /**
   * A merge only makes lookups a little quicker, so it takes this many for each key to earn one.
   */
  private static final int LOOKUPS_TO_MERGE = 4;

  /** A segment counts as written to until it has not changed for this long. */
  private static final long QUIET_NANOS = Duration.ofSeconds(5).toNanos();

  /** The reasons for a rebuild, the most urgent first. */
  enum Reason {
    FREES_MEMORY,
    SEALS,
    UNSCANNED,
    OUTDATED,
    GAINS_MEMORY,
    STALE,
    MERGES;

    /** Returns whether the rate is met without it, so that it should not take what others need. */
    boolean isOptional() {
      return this == STALE || this == MERGES;
    }
  }

  /**
   * A rebuild to start.
   *
   * @param run neighbouring segments of {@code table}
   * @param from where the new segment starts: at the start of the run, unless it seals
   * @param prepaid whether the gate's own account is not to be charged if it succeeds
   * @param isQuiet whether writes have stopped, so that the filter needs no more than the usual
   *     room
   * @param writesAreMany whether a log of the writes that come meanwhile would overflow
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Job(
      SegmentTable table,
      List<Segment> run,
      byte[] from,
      boolean prepaid,
      boolean isQuiet,
      boolean writesAreMany) {}

  /**
   * What to do next.
   *
   * @param job null if nothing can start now
   * @param delayNanos without a job, how long until mere waiting brings one, or {@link #NEVER}
   * @param waits whether some rebuild has a reason and is not paid for yet
   * @param backsOff whether that is one which the rate depends on, and scans have taken too much
   *     time
   */
  record Plan(@Nullable Job job, long delayNanos, boolean waits, boolean backsOff) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Candidate(Reason reason, List<Segment> run, byte[] from, double rank) {
    Segment first() {
      return run.get(0);
    }

    ScanCost cost() {
      return reason == Reason.SEALS ? ScanCost.NONE : costOf(run, Segment::estimatedCost);
    }

    /** A slow one counts as many. */
    long wastedLookups(long lookupNanos) {
      return run.stream()
          .map(Segment::stats)
          .mapToLong(stats -> Math.max(stats.wastedLookups(), stats.wastedNanos() / lookupNanos))
          .sum();
    }
  }

  /**
   * When one segment was made and last seen to change, and whether its rebuild has failed since.
   */
  private static final class History {
    final long createdNanos;
    final BackOff retries = new BackOff(FIRST_RETRY, LAST_RETRY);
    boolean failed;
    long retryNanos;
    long changes;
    long changedNanos;

    History(long createdNanos) {
      this.createdNanos = createdNanos;
      this.changedNanos = createdNanos;
    }

    long quietNanos(Segment segment, long now) {
      long count = segment.adds() + segment.deletes() + segment.rangeDeletes();
      changedNanos = count == changes ? changedNanos : now;
      changes = count;
      return now - changedNanos;
    }
  }

  private final RebuildPolicy policy;
  private final ScanAccount account;
  private final FilterBudget budget;
  private final UpkeepEnvironment environment;
  private final Map<Segment, History> histories = new WeakHashMap<>();
  private long published;
  private boolean writesAreMany;

  RebuildPlanner(
      RebuildPolicy policy,
      ScanAccount account,
      FilterBudget budget,
      UpkeepEnvironment environment) {
    this.policy = policy;
    this.account = account;
    this.budget = budget;
    this.environment = environment;
  }

  private History history(Segment segment) {
    return histories.computeIfAbsent(segment, unused -> new History(environment.nanoTime()));
  }

  /** Settles the account for a rebuild, whether it was published, was called off or failed. */
  void ended(Rebuild rebuild) {
    writesAreMany = rebuild.writesWereMany();
    ScanCost cost = rebuild.cost();
    account.measured(cost);
    Segment built = rebuild.published();
    published += built == null ? 0 : 1;
    if (rebuild.job.prepaid() && (built != null || rebuild.ranOutOfRoom())) {
      return;
    }
    // No write that the gate knows of is behind the scan of an unscanned range, so only time
    // counts.
    account.charge(rebuild.job.run().get(0).isUnscanned() ? new ScanCost(0, cost.nanos()) : cost);
  }

  void failed(List<Segment> run) {
    for (Segment segment : run) {
      History history = history(segment);
      history.failed = true;
      history.retryNanos = environment.nanoTime() + history.retries.nextNanos();
    }
  }

  boolean hasFailures(SegmentTable table) {
    return table.segments().stream().anyMatch(segment -> history(segment).failed);
  }

  /** Ends the back-off of every segment whose rebuild has failed. */
  void retryNow(SegmentTable table) {
    table.segments().forEach(segment -> history(segment).retryNanos = environment.nanoTime());
  }

  /**
   * Returns a segment to extend rather than rebuild, or null. That is one which has filled so fast
   * that its scans would take a share of the time that writers notice. An extended segment counts
   * as stale, so it gets its scan when writes pause, or when its false positives have paid for it.
   */
  @Nullable Segment toExtend(SegmentTable table) {
    for (Segment segment : table.segments()) {
      if (policy.canExtend(segment)
          && environment.nanoTime() - history(segment).createdNanos
              < ScanAccount.WAIT_FACTOR * RebuildPolicy.scanNanos(segment)) {
        return segment;
      }
    }
    return null;
  }

  /**
   * Picks the most urgent rebuild that is paid for. If somebody has {@code awaited} it, all are.
   */
  Plan plan(SegmentTable table, BudgetAllocation allocation, boolean awaited) {
    long now = environment.nanoTime();
    account.update(
        now,
        table.segments().stream().map(Segment::highestCost).reduce(ScanCost.NONE, ScanCost::plus));
    List<Candidate> candidates = candidates(table, allocation, now, awaited);
    // When writes stop, more may be worth doing.
    long delay =
        table.segments().stream().allMatch(segment -> isQuiet(segment, now)) ? NEVER : QUIET_NANOS;
    boolean savesUp = false;
    long setAside = bytesToSetAside(table, now);
    boolean backsOff = false;
    for (Candidate candidate : candidates) {
      History history = history(candidate.first());
      if (history.failed && history.retryNanos - now > 0) {
        delay = Math.min(delay, history.retryNanos - now);
        continue;
      }
      boolean free = isFree(candidate);
      long wait = awaited ? 0 : waitFor(candidate, savesUp, setAside, now);
      boolean prepaid = free || awaited;
      if (wait > 0
          && movesMemory(candidate)
          && budget.tryPay(RebuildPolicy.scanNanos(candidate.first()))) {
        wait = 0;
        prepaid = true;
      }
      if (wait == 0) {
        return new Plan(
            new Job(
                table,
                candidate.run,
                candidate.from,
                prepaid,
                candidate.reason.isOptional() && isQuiet(candidate.first(), now),
                writesAreMany),
            0,
            false,
            false);
      }
      delay = Math.min(delay, wait);
      if (!candidate.reason.isOptional() && !movesMemory(candidate)) {
        savesUp = true;
        backsOff |= wait != NEVER;
      }
    }
    return new Plan(null, delay, !candidates.isEmpty(), backsOff);
  }

  /**
   * Returns whether the scan is part of the first build, or the first of a loaded filter. An
   * ordered backend drops its filters only for a load many times its size, so that is a first build
   * again.
   */
  private boolean isFree(Candidate candidate) {
    return candidate.run.stream().noneMatch(Segment::hasMeasuredCost)
        && (policy.splits() || published <= (candidate.first().isUnscanned() ? 0 : 1));
  }

  private long waitFor(Candidate candidate, boolean savesUp, long setAside, long now) {
    ScanCost cost = candidate.cost();
    long wasted = candidate.wastedLookups(account.lookupNanos());
    long wait = account.delayNanos(cost.bytes(), wasted);
    if (candidate.reason == Reason.SEALS
        || (candidate.reason == Reason.UNSCANNED && policy.splits())) {
      // These are not charged for, so they need not wait for what a failing neighbour has cost.
      return history(candidate.first()).failed ? wait : 0;
    }
    if (candidate.reason == Reason.GAINS_MEMORY && candidate.first().hasFilter()) {
      // The memory may be free only because other stores are still being opened.
      return account.isOutweighed(
              new ScanCost(0, RebuildPolicy.scanNanos(candidate.first())), wasted)
          ? wait
          : NEVER;
    }
    if (!candidate.reason.isOptional() || account.isOutweighed(cost, wasted)) {
      return wait;
    }
    long highest = costOf(candidate.run, Segment::highestCost).bytes();
    if (savesUp || (setAside > 0 && account.delayNanos(highest + setAside, 0) == NEVER)) {
      return savesUp ? NEVER : QUIET_NANOS;
    }
    // Deletes may never stop, so shedding their keys gets only a small share of the time.
    wait =
        Math.max(
            wait,
            ScanAccount.WAIT_FACTOR * cost.nanos()
                - (now - history(candidate.first()).createdNanos));
    // While writes go on, the filter will fill or empty, and be rebuilt for that.
    Segment segment = candidate.first();
    boolean canWait =
        candidate.reason == Reason.STALE
            && !segment.stats().isRateTooHigh()
            && !history(segment).failed
            && segment.liveKeys() >= segment.scannedKeys() / 4;
    return canWait ? Math.max(wait, QUIET_NANOS - history(segment).quietNanos(segment, now)) : wait;
  }

  private boolean isQuiet(Segment segment, long now) {
    return history(segment).quietNanos(segment, now) >= QUIET_NANOS;
  }

  /**
   * Returns the bytes for the segments that are filling, which an optional rebuild must leave over.
   */
  private long bytesToSetAside(SegmentTable table, long now) {
    long bytes = 0;
    for (Segment segment : table.segments()) {
      if (!isQuiet(segment, now) && segment.isGrowing()) {
        bytes += segment.highestCost().bytes();
      }
    }
    return bytes;
  }

  private static boolean movesMemory(Candidate candidate) {
    return candidate.reason == Reason.FREES_MEMORY || candidate.reason == Reason.GAINS_MEMORY;
  }

  /**
   * Adds up the costs of a run. Those of its empty segments were for deleted entries, which
   * compaction removes in time. Their sum could outgrow any savings, so only the highest of them
   * counts.
   */
  static ScanCost costOf(List<Segment> run, Function<Segment, ScanCost> cost) {
    ScanCost sum = ScanCost.NONE;
    ScanCost ofEmpty = ScanCost.NONE;
    for (Segment segment : run) {
      ScanCost own = cost.apply(segment);
      if (!RebuildPolicy.isNearlyEmpty(segment)) {
        sum = sum.plus(own);
      } else if (own.nanos() > ofEmpty.nanos()) {
        ofEmpty = own;
      }
    }
    return sum.plus(ofEmpty);
  }

  /**
   * Returns every rebuild that has a reason, the most urgent first. Of two with the same reason the
   * older goes first, so that none starves. Of two unscanned segments, that with more lookups does.
   */
  private List<Candidate> candidates(
      SegmentTable table, BudgetAllocation allocation, long now, boolean awaited) {
    List<Candidate> candidates = new ArrayList<>();
    for (Segment segment : table.segments()) {
      long age = now - history(segment).createdNanos;
      byte[] boundary = policy.sealAt(segment);
      Reason reason = reason(segment, allocation);
      if (boundary != null && reason != Reason.FREES_MEMORY) {
        candidates.add(new Candidate(Reason.SEALS, List.of(segment), boundary, 0));
      } else if (reason != null) {
        double rank =
            reason == Reason.UNSCANNED
                ? segment.stats().demand() + segment.stats().recentDemand()
                : (double) age;
        candidates.add(new Candidate(reason, List.of(segment), segment.from(), rank));
      }
    }
    addMerges(table.segments(), now, awaited, candidates);
    candidates.sort(
        Comparator.comparing(Candidate::reason).thenComparingDouble(candidate -> -candidate.rank));
    return candidates;
  }

  private @Nullable Reason reason(Segment segment, BudgetAllocation allocation) {
    if (allocation.shouldShrink(segment, policy)) {
      return Reason.FREES_MEMORY;
    } else if (segment.isUnscanned()) {
      return Reason.UNSCANNED;
    } else if (policy.isOutdated(segment)) {
      return Reason.OUTDATED;
    } else if (allocation.shouldGrow(segment, policy)) {
      return Reason.GAINS_MEMORY;
    }
    // A failed rebuild is retried even if its reason is gone, as only that clears the failure.
    return policy.isStale(segment) || history(segment).failed ? Reason.STALE : null;
  }

  private void addMerges(
      List<Segment> segments, long now, boolean awaited, List<Candidate> candidates) {
    // A segment that is filling with ascending keys would be merged only to be sealed again.
    Predicate<Segment> atRest =
        segment ->
            awaited
                || (isQuiet(segment, now)
                    && !(segment.isGrowing() && segment.deletes() < segment.adds() / 2));
    for (List<Segment> run : mergeable(segments, atRest)) {
      long keys = run.stream().mapToLong(Segment::liveKeys).sum();
      long lookups = run.stream().mapToLong(segment -> segment.stats().absentLookups()).sum();
      if (awaited
          || lookups >= LOOKUPS_TO_MERGE * keys
          || RebuildPolicy.isCheap(costOf(run, Segment::estimatedCost))) {
        candidates.add(new Candidate(Reason.MERGES, run, run.get(0).from(), 1));
      }
    }
    // A sliding window leaves empty segments behind for ever, read or not.
    for (List<Segment> run : mergeable(segments, atRest.and(RebuildPolicy::isNearlyEmpty))) {
      candidates.add(new Candidate(Reason.MERGES, run, run.get(0).from(), 0));
    }
  }

  /**
   * Returns each run of two or more such neighbours that are small enough to become one segment.
   */
  private List<List<Segment>> mergeable(List<Segment> segments, Predicate<Segment> eligible) {
    List<List<Segment>> runs = new ArrayList<>();
    for (int start = 0; start < segments.size(); start++) {
      int end = start;
      for (long keys = 0; end < segments.size(); end++) {
        Segment segment = segments.get(end);
        keys += segment.liveKeys();
        if (!segment.isCounted()
            || history(segment).failed
            || !policy.shouldMerge(keys)
            || !eligible.test(segment)) {
          break;
        }
      }
      if (end - start > 1) {
        runs.add(segments.subList(start, end));
        start = end - 1;
      }
    }
    return runs;
  }
}
