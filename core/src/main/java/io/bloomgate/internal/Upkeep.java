package io.bloomgate.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.internal.Segment.Origin;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the rebuilds of one gate in the background, one at a time. Each is a task of its own, so
 * gates that share an executor take turns. With nothing due, no task exists.
 */
final class Upkeep {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");
  private static final long FIRST_RETRY_NANOS = MILLISECONDS.toNanos(100);
  private static final long LAST_RETRY_NANOS = SECONDS.toNanos(60);

  /** Each rebuild counts as at least this many keys towards the bound on {@link #await}. */
  private static final long MIN_WORK = 16;

  final Segments.Config config;
  final Policy policy;
  final LiveTable live;
  final KeyHasher hasher;
  final KeptKeys kept;

  /** Held to publish a rebuild, and by whoever needs the filters to stay the ones they are. */
  final ReentrantLock publishing = new ReentrantLock();

  final AtomicLong rebuilds = new AtomicLong();
  final AtomicLong failedRebuilds = new AtomicLong();
  final AtomicLong cpuNanos = new AtomicLong();

  // Guarded by this.
  private boolean started;
  private boolean active;
  private boolean woken;
  private boolean retryAtOnce;
  private @Nullable Future<?> timer;
  private long work;

  private volatile int waiters;
  private volatile boolean closed;
  private volatile @Nullable Throwable failure;

  /** The table's version when its layout was last drafted. Only the running task uses it. */
  private long draftedVersion = -1;

  Upkeep(Segments.Config config, Policy policy, LiveTable live, KeyHasher hasher) {
    this.config = config;
    this.policy = policy;
    this.live = live;
    this.hasher = hasher;
    this.kept = new KeptKeys(config.name(), config.rate(), config.budget());
  }

  Table table() {
    return live.table();
  }

  boolean isClosed() {
    return closed;
  }

  /** Returns the last error, while some segment waits for its retry. */
  @Nullable Throwable failure() {
    return failure;
  }

  synchronized void start() {
    started = true;
    wake();
  }

  /** Makes sure that the table is looked at again. */
  synchronized void wake() {
    woken = true;
    if (started && !active && !closed) {
      cancelTimer();
      config.executor().execute(this::step);
      active = true;
    }
  }

  private void step() {
    boolean retry;
    synchronized (this) {
      woken = false;
      retry = retryAtOnce;
      retryAtOnce = false;
    }
    long delay = FIRST_RETRY_NANOS;
    try {
      delay = closed ? Agenda.NEVER : rebuildNext(retry);
    } catch (RuntimeException | Error e) {
      fail(List.of(), e);
    } finally {
      rescheduleIn(delay);
    }
  }

  private synchronized void rescheduleIn(long delayNanos) {
    active = false;
    notifyAll();
    if (woken || delayNanos == 0) {
      wake();
    } else if (delayNanos != Agenda.NEVER && !closed) {
      timer = config.executor().schedule(this::wake, delayNanos, NANOSECONDS);
    }
  }

  /** Does the most urgent rebuild. Returns the time until the next one. */
  private long rebuildNext(boolean retry) {
    draftLayout();
    Table table = live.table();
    if (retry) {
      table.segments().forEach(segment -> segment.retryNanos = System.nanoTime());
    }
    if (table.segments().stream().allMatch(segment -> segment.failures == 0)) {
      failure = null;
    }
    Shares shares = config.budget().share();
    Agenda agenda = Agenda.of(table, policy, shares, waiters > 0);
    List<Segment> run = agenda.run();
    if (run.isEmpty()) {
      return agenda.delayNanos();
    }
    Segment first = run.get(0);
    Pace pace = new Pace(() -> Policy.isUrgent(first) || waiters > 0 || closed);
    long cpuBefore = CpuClock.now();
    try {
      Segment built = new Rebuild(this, table, run, shares, pace).run();
      if (built != null) {
        rebuilds.incrementAndGet();
        worked(built.scannedKeys);
        config.budget().changed();
      }
    } catch (Exception | Error e) {
      fail(run, e);
    } finally {
      cpuNanos.addAndGet(CpuClock.now() - cpuBefore);
    }
    pace.rest();
    return 0;
  }

  private synchronized void worked(long keys) {
    work += Math.max(MIN_WORK, keys);
  }

  private void draftLayout() {
    Table table = live.table();
    List<Segment> segments = table.segments();
    if (!policy.splits()
        || segments.size() > 1
        || segments.get(0).origin != Origin.UNSCANNED
        || draftedVersion == live.version()) {
      return;
    }
    try {
      live.publish(table, Agenda.draft(config.source().layout(), policy), () -> true);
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
    for (Segment segment : run) {
      long backOff = FIRST_RETRY_NANOS << Math.min(segment.failures++, 10);
      segment.retryNanos = System.nanoTime() + Math.min(backOff, LAST_RETRY_NANOS);
    }
    failure = cause;
    failedRebuilds.incrementAndGet();
    LOG.log(
        first ? Level.WARNING : Level.DEBUG,
        config.name() + ": a rebuild failed and will be retried; answers stay right",
        cause);
  }

  /**
   * Waits until nothing is due. While {@code activity} keeps changing, more may always become due,
   * so then the wait also ends once every segment is scanned and there has been time for all that
   * was due at the start.
   *
   * @param failFast whether a failed rebuild ends the wait, rather than being retried
   */
  synchronized boolean await(long timeoutNanos, boolean failFast, LongSupplier activity)
      throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    long activityBefore = activity.getAsLong();
    long failuresBefore = failedRebuilds.get();
    Table table = live.table();
    long enough = work + 3 * (table.liveKeys() + MIN_WORK * table.segments().size());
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
        } else if (!active
            || (work > enough && activity.getAsLong() != activityBefore && isScanned())) {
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

  private boolean isScanned() {
    return live.table().segments().stream().noneMatch(s -> s.origin == Origin.UNSCANNED);
  }

  /** Calls off the running rebuild, without waiting for it. */
  synchronized void close() {
    closed = true;
    cancelTimer();
    notifyAll();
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
