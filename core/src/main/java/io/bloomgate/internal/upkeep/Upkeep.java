package io.bloomgate.internal.upkeep;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.internal.bloom.KeyHasher;
import io.bloomgate.internal.segment.LiveTable;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the rebuilds of one gate in the background, one at a time. Each is a task of its own, so
 * gates that share an executor take turns. With nothing due, no task exists.
 */
public final class Upkeep {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** Each rebuild counts as at least this many keys towards the bound on {@link #await}. */
  private static final long MIN_REBUILD_KEYS = 16;

  final GateConfig config;
  final UpkeepEnvironment environment;
  final RebuildPolicy policy;
  final LiveTable live;
  final KeyHasher hasher;
  private final KeptKeys kept;
  private final RebuildPlanner planner;
  private final Lock publishLock = new ReentrantLock();

  private final AtomicLong rebuilds = new AtomicLong();
  private final AtomicLong failedRebuilds = new AtomicLong();
  private final AtomicLong cpuNanos = new AtomicLong();

  // Guarded by this.
  private boolean started;
  private boolean taskExists;
  private boolean wokenDuringTask;
  private boolean retryAtOnce;
  private @Nullable Future<?> timer;
  private long keysRebuilt;

  private volatile int waiters;
  private volatile boolean closed;
  private volatile @Nullable Throwable failure;

  /** The table's version when its layout was last drafted. Only the running task uses it. */
  private long draftedVersion = -1;

  /** Takes a share of the budget until {@link #close}, but does nothing until {@link #start}. */
  public Upkeep(
      GateConfig config, UpkeepEnvironment environment, KeyHasher hasher, SegmentTable table) {
    this.config = config;
    this.environment = environment;
    this.hasher = hasher;
    this.policy = new RebuildPolicy(config.segmentKeys(), config.rate());
    this.live = new LiveTable(table, policy::isOverfullOrMostlyDeleted);
    this.planner = new RebuildPlanner(policy, environment);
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

  boolean isClosed() {
    return closed;
  }

  /** Stops segments from being split or merged just for their size. */
  public void keepBoundaries() {
    policy.reshapes = false;
  }

  public synchronized void start() {
    started = true;
    wake();
  }

  /**
   * Counts a lookup that reached the backend although a better filter might have skipped it, and
   * wakes the upkeep if enough of those have gathered.
   */
  public void countWastedLookup(Segment segment) {
    boolean due = config.budget().countWastedLookup();
    long window = RebuildPolicy.falsePositiveWindow(segment);
    if (!segment.hasFilter()) {
      segment.stats().countPassedThrough();
    } else if (segment.stats().countFalsePositive(window)) {
      due |= segment.stats().endWindow(window, config.rate(), segment.expectedRate());
    }
    if (due) {
      wake();
    }
  }

  /** Makes sure that the table is looked at again. */
  public synchronized void wake() {
    wokenDuringTask = true;
    if (started && !taskExists && !closed) {
      cancelTimer();
      environment.executor().execute(this::runTask);
      taskExists = true;
    }
  }

  private void runTask() {
    boolean retry;
    synchronized (this) {
      wokenDuringTask = false;
      retry = retryAtOnce;
      retryAtOnce = false;
    }
    long delay = RebuildPlanner.FIRST_RETRY.toNanos();
    try {
      delay = closed ? RebuildPlanner.NEVER : rebuildNext(retry);
    } catch (RuntimeException | Error e) {
      fail(List.of(), e);
    } finally {
      rescheduleIn(delay);
    }
  }

  private synchronized void rescheduleIn(long delayNanos) {
    taskExists = false;
    notifyAll();
    if (wokenDuringTask || delayNanos == 0) {
      wake();
    } else if (delayNanos != RebuildPlanner.NEVER && !closed) {
      timer = environment.executor().schedule(this::wake, delayNanos, NANOSECONDS);
    }
  }

  /** Does the most urgent rebuild. Returns the time until the next one. */
  private long rebuildNext(boolean retry) {
    draftLayout();
    SegmentTable table = live.table();
    if (retry) {
      planner.retryNow(table);
    }
    if (!planner.hasFailures(table)) {
      failure = null;
    }
    BudgetAllocation allocation = config.budget().allocate();
    RebuildPlanner.Plan plan = planner.plan(table, allocation, waiters > 0);
    List<Segment> run = plan.run();
    if (run.isEmpty()) {
      return plan.delayNanos();
    }
    RebuildThrottle throttle =
        new RebuildThrottle(
            environment, () -> RebuildPolicy.isUrgent(run.get(0)) || waiters > 0 || closed);
    long start = environment.nanoTime();
    long cpuBefore = CpuClock.now();
    try {
      Segment built = new Rebuild(this, table, run, allocation, throttle).run();
      if (built != null) {
        countRebuild(built);
        planner.built(built, environment.nanoTime() - start);
        config.budget().changed();
      }
    } catch (Exception | Error e) {
      fail(run, e);
    } finally {
      cpuNanos.addAndGet(CpuClock.now() - cpuBefore);
    }
    throttle.rest();
    return 0;
  }

  private synchronized void countRebuild(Segment built) {
    rebuilds.incrementAndGet();
    keysRebuilt += Math.max(MIN_REBUILD_KEYS, built.scannedKeys());
  }

  /** Cuts a table that is still one unscanned segment into several, so that any can go first. */
  private void draftLayout() {
    SegmentTable table = live.table();
    if (!policy.splits()
        || table.segments().size() > 1
        || !table.hasUnscannedSegment()
        || draftedVersion == live.version()) {
      return;
    }
    try {
      live.replace(table, planner.draft(config.source().layout()));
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
   * Waits until no rebuild is due. Returns false on a time-out.
   *
   * <p>While other threads keep the gate busy, more rebuilds may always become due. So the wait
   * also ends once every segment has been scanned, and upkeep has rebuilt three times the keys that
   * there were at the start, which is more than all that was due then.
   *
   * @param failFast whether a failed rebuild ends the wait, rather than being retried
   * @param activity changes whenever the gate is used in a way that can make a rebuild due
   */
  public synchronized boolean await(long timeoutNanos, boolean failFast, LongSupplier activity)
      throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    long activityBefore = activity.getAsLong();
    long failuresBefore = failedRebuilds.get();
    SegmentTable table = live.table();
    long enough = keysRebuilt + 3 * (table.liveKeys() + MIN_REBUILD_KEYS * table.segments().size());
    waiters = waiters + 1;
    retryAtOnce |= failFast;
    try {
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
        } else if (!taskExists
            || (keysRebuilt > enough
                && activity.getAsLong() != activityBefore
                && !live.table().hasUnscannedSegment())) {
          return true;
        }
        long left = timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        NANOSECONDS.timedWait(this, left);
      }
    } finally {
      waiters = waiters - 1;
    }
  }

  /** Calls off the running rebuild, without waiting for it, and leaves the budget to the others. */
  public void close() {
    synchronized (this) {
      closed = true;
      cancelTimer();
      notifyAll();
    }
    config.budget().leave(this);
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  /** The current thread's CPU time, or 0 in a JVM that cannot tell. */
  private static final class CpuClock {
    private static final boolean AVAILABLE =
        ModuleLayer.boot().findModule("java.management").isPresent();

    static long now() {
      if (!AVAILABLE) {
        return 0;
      }
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      return threads.isCurrentThreadCpuTimeSupported() ? threads.getCurrentThreadCpuTime() : 0;
    }
  }
}
