package io.bloomgate.internal.upkeep;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.internal.bloom.KeyHasher;
import io.bloomgate.internal.segment.LiveTable;
import io.bloomgate.internal.segment.LookupCounters;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs the rebuilds of one gate in the background, one at a time. Each slice of one is a task of
 * its own, so gates that share threads take turns.
 *
 * <p>What to do next is always read from the state of the segments, by the {@link RebuildPlanner}.
 * When to read it is up to the {@link UpkeepTimer}.
 */
public final class Upkeep {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** Each rebuild counts as at least this many keys towards the bound on {@link #await}. */
  private static final long MIN_REBUILD_KEYS = 16;

  private static final long WARNING_NANOS = TimeUnit.MINUTES.toNanos(10);

  /** What a gate says while it puts off a scan that it needs. */
  public static final String BACKING_OFF =
      "key scans have taken more time than filtering has saved, so the next one is put off until lookups or waiting have made up for that";

  final long number;
  final GateConfig config;
  final UpkeepEnvironment environment;
  final RebuildPolicy policy;
  final LiveTable live;
  final KeyHasher hasher;
  final ScanAccount account;
  private final LookupCounters counters;
  private final KeptKeys kept;
  private final RebuildPlanner planner;
  private final UpkeepTimer timer;
  private final Lock publishLock;

  private final AtomicLong rebuilds = new AtomicLong();
  private final AtomicLong failedRebuilds = new AtomicLong();
  private final AtomicLong cpuNanos = new AtomicLong();

  private final AtomicLong keysRebuilt = new AtomicLong();
  private final AtomicBoolean retryAtOnce = new AtomicBoolean();

  /** Changed under the timer's lock. */
  private volatile int waiters;

  private volatile boolean planWaits;
  private volatile boolean closed;
  private volatile boolean backsOff;
  private volatile @Nullable Throwable failure;
  private volatile @Nullable Rebuild rebuild;

  // Only the running task uses these.
  private long draftedVersion = -1;
  private long nextWarningNanos;

  /** Takes a share of the budget until {@link #close}, but does nothing until {@link #start}. */
  public Upkeep(
      GateConfig config,
      UpkeepEnvironment environment,
      KeyHasher hasher,
      LookupCounters counters,
      SegmentTable table,
      @Nullable Upkeep leader) {
    this.counters = counters;
    this.config = config;
    this.number = config.budget().nextMemberNumber();
    this.environment = environment;
    this.hasher = hasher;
    this.policy = new RebuildPolicy(config.segmentKeys(), config.rate());
    this.live = new LiveTable(table, leader == null ? null : leader.live);
    this.publishLock = leader == null ? new ReentrantLock() : leader.publishLock;
    this.nextWarningNanos = environment.nanoTime();
    this.account = new ScanAccount(live, counters, policy.splits(), environment.nanoTime());
    this.planner = new RebuildPlanner(policy, account, config.budget(), environment);
    this.timer = new UpkeepTimer(environment, new Task());
    this.kept = new KeptKeys(config.name(), config.rate(), config.budget());
    config.budget().join(this);
  }

  public LiveTable live() {
    return live;
  }

  public KeptKeys kept() {
    return kept;
  }

  /** Returns the lock that a rebuild takes to publish. Whoever holds it keeps the filters as is. */
  public Lock publishLock() {
    return publishLock;
  }

  public long rebuilds() {
    return rebuilds.get();
  }

  public long failedRebuilds() {
    return failedRebuilds.get();
  }

  public long cpuNanos() {
    return cpuNanos.get();
  }

  /** Returns the last error, while some segment waits for its retry. */
  public @Nullable Throwable failure() {
    return failure;
  }

  public boolean backsOff() {
    return backsOff;
  }

  /** Takes note of how long the backend took over a lookup of an absent key. */
  public void lookupTook(long nanos) {
    account.lookupTook(nanos);
  }

  boolean isAwaited() {
    return waiters > 0;
  }

  boolean isClosed() {
    return closed;
  }

  /** Stops segments from being split or merged just for their size. */
  public void keepBoundaries() {
    policy.reshapes = false;
  }

  /** Lets a segment that fills fast take another filter, and puts off its scan. */
  public void allowExtensions() {
    policy.extendsFilters = true;
  }

  /** Gives an empty backend a filter for that many keys without a scan, if the budget has room. */
  public void presize(long keys) {
    RebuildPolicy.Shape shape =
        policy.shape(0, RebuildPolicy.Room.SETTLED.atLeast((double) keys), Long.MAX_VALUE);
    if (config.budget().tryReserve(shape.bytes())) {
      try {
        Segment empty = Segment.empty(shape.allocate(), shape.capacity());
        live.replace(live.table(), new SegmentTable(List.of(empty)));
      } finally {
        config.budget().release(shape.bytes());
      }
    }
  }

  public void start() {
    timer.start();
  }

  /**
   * Counts a lookup that reached the backend although a better filter might have skipped it, and
   * wakes the upkeep if enough of those have gathered.
   */
  public void countWastedLookup(Segment segment, boolean found) {
    boolean due = !found && config.budget().countWastedLookup(account.lookupNanos());
    long window = RebuildPolicy.falsePositiveWindow(segment);
    if (!segment.hasFilter()) {
      segment.stats().countPassedThrough(found);
    } else if (segment.stats().countFalsePositive(window)) {
      due |= segment.stats().endWindow(window, config.rate(), segment.expectedRate());
    }
    noteActivity(due);
  }

  /**
   * Called after anything that may make a rebuild due. With {@code due}, it is likely that one is.
   */
  public void noteActivity(boolean due) {
    if (due) {
      timer.wake();
    } else {
      timer.noteActivity();
    }
  }

  /** Has a task look at the table now. */
  public void wake() {
    timer.wake();
  }

  private final class Task implements UpkeepTimer.Work {
    @Override
    public long run() {
      try {
        return closed ? RebuildPlanner.NEVER : work();
      } catch (RuntimeException | Error e) {
        fail(List.of(), e);
        return RebuildPlanner.FIRST_RETRY.toNanos();
      }
    }

    @Override
    public boolean mayBeDue() {
      return rebuild == null
          && (planWaits
              || config.budget().isReviewDue()
              || !live.deletedRanges().isEmpty()
              || policy.mayHaveWork(live.table()));
    }

    @Override
    public long activity() {
      return Upkeep.this.activity();
    }

    @Override
    public void release() {
      releaseRebuild();
    }
  }

  private long activity() {
    return live.bytesWritten()
        + counters.sum(LookupCounters.FALSE_POSITIVES)
        + counters.sum(LookupCounters.PASSED_THROUGH);
  }

  /**
   * Takes the running rebuild a step further, or starts the next. Returns the time until there is
   * more to do.
   */
  private long work() {
    if (retryAtOnce.getAndSet(false)) {
      planner.retryNow(live.table());
    }
    Rebuild running = rebuild;
    if (running == null) {
      draftLayout();
      estimateRangeDeletes();
      if (extendFullSegment()) {
        return 0;
      }
      SegmentTable table = live.table();
      if (!planner.hasFailures(table)) {
        failure = null;
      }
      BudgetAllocation allocation = config.budget().allocate();
      RebuildPlanner.Plan plan = planner.plan(table, allocation, isAwaited());
      notePlan(plan);
      if (plan.job() == null) {
        return plan.delayNanos();
      }
      running = new Rebuild(this, plan.job(), allocation);
      rebuild = running;
    }
    return advance(running);
  }

  /** Returns false if no segment should be extended, or the budget has no room for that. */
  private boolean extendFullSegment() {
    SegmentTable table = live.table();
    Segment full = planner.toExtend(table);
    if (full == null) {
      return false;
    }
    RebuildPolicy.Shape shape = policy.extension(full);
    if (!config.budget().tryReserve(shape.bytes())) {
      return false;
    }
    try {
      Segment next = full.extended(requireNonNull(shape.allocate()), shape.capacity());
      return live.replace(table, table.replacing(full, next));
    } finally {
      config.budget().release(shape.bytes());
    }
  }

  private void notePlan(RebuildPlanner.Plan plan) {
    planWaits = plan.waits();
    backsOff = plan.backsOff();
    if (plan.backsOff() && environment.nanoTime() - nextWarningNanos >= 0) {
      nextWarningNanos = environment.nanoTime() + WARNING_NANOS;
      LOG.log(
          Level.WARNING,
          config.name()
              + " backs off: "
              + BACKING_OFF
              + ". Answers stay right. If writes of unknown keys cause the scans, let the gate know those keys");
    }
  }

  private long advance(Rebuild running) {
    long cpuBefore = CpuClock.now();
    long delay = Rebuild.ENDED;
    try {
      delay = running.advance();
    } catch (Exception | Error e) {
      fail(running.job.run(), e);
    } finally {
      if (delay == Rebuild.ENDED) {
        releaseRebuild();
      }
      cpuNanos.addAndGet(CpuClock.now() - cpuBefore);
    }
    if (delay != Rebuild.ENDED) {
      return delay;
    }
    planner.ended(running);
    Segment built = running.published();
    if (built != null) {
      countRebuild(built);
      config.budget().changed();
    }
    return 0;
  }

  private void releaseRebuild() {
    Rebuild ended = rebuild;
    rebuild = null;
    if (ended != null) {
      ended.release();
    }
  }

  private void estimateRangeDeletes() {
    try {
      live.deletedRanges().estimate(live.table(), config.source());
    } catch (Exception e) {
      LOG.log(Level.DEBUG, config.name() + ": cannot estimate the keys of a deleted range", e);
    }
  }

  private void countRebuild(Segment built) {
    rebuilds.incrementAndGet();
    keysRebuilt.addAndGet(Math.max(MIN_REBUILD_KEYS, built.scannedKeys()));
  }

  /** Cuts a table that is still one unscanned segment into several, so that any can go first. */
  private void draftLayout() {
    SegmentTable table = live.table();
    if (!policy.splits()
        || table.segments().size() > 1
        || !table.hasUnscannedSegment()
        || table.segment(0).scannedKeys() > 0
        || draftedVersion == live.version()) {
      return;
    }
    try {
      live.replace(table, FirstLayout.draft(config.source().layout(), policy));
    } catch (Exception e) {
      LOG.log(Level.DEBUG, config.name() + ": no layout, so building in key order", e);
    }
    draftedVersion = live.version();
  }

  private void fail(List<Segment> run, Throwable cause) {
    if (closed) {
      return;
    }
    boolean first = failure == null;
    planner.failed(run);
    failure = cause;
    failedRebuilds.incrementAndGet();
    LOG.log(
        first ? Level.WARNING : Level.DEBUG,
        config.name() + ": a rebuild failed and will be retried; answers stay right",
        cause);
  }

  /**
   * Waits until no rebuild is due, paid for or not. Returns false on a time-out.
   *
   * <p>While other threads keep the gate busy, more rebuilds may always become due. So the wait
   * also ends once every segment has been scanned, and upkeep has rebuilt three times the keys that
   * there were at the start, which is more than all that was due then.
   *
   * @param failFast whether a failed rebuild ends the wait, rather than being retried
   */
  public boolean await(long timeoutNanos, boolean failFast)
      throws InterruptedException, ExecutionException {
    synchronized (timer) {
      waiters = waiters + 1;
      try {
        return awaitLocked(timeoutNanos, failFast);
      } finally {
        waiters = waiters - 1;
      }
    }
  }

  private boolean awaitLocked(long timeoutNanos, boolean failFast)
      throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    long activityBefore = activity();
    long failuresBefore = failedRebuilds.get();
    SegmentTable table = live.table();
    long enough =
        keysRebuilt.get() + 3 * (table.liveKeys() + MIN_REBUILD_KEYS * table.segments().size());
    retryAtOnce.compareAndSet(false, failFast);
    wake();
    while (true) {
      if (closed) {
        throw new IllegalStateException(config.name() + " is closed");
      }
      Throwable cause = failure;
      if (cause != null) {
        if (failFast && failedRebuilds.get() > failuresBefore) {
          throw new ExecutionException(cause);
        }
      } else if ((!timer.hasTask() && rebuild == null)
          || (keysRebuilt.get() > enough
              && activity() != activityBefore
              && !live.table().hasUnscannedSegment())) {
        return true;
      }
      long left = timeoutNanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      NANOSECONDS.timedWait(timer, left);
    }
  }

  /** Calls off the running rebuild, without waiting for it, and leaves the budget to the others. */
  public void close() {
    closed = true;
    timer.close();
    Rebuild running = rebuild;
    if (running != null) {
      running.stopLog();
    }
    config.budget().leave(this);
  }
}
