package io.bloomgate.internal.upkeep;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one gate's upkeep runs, one task at a time.
 *
 * <p>While the gate is written to, or lets lookups through in vain, a timer looks at it several
 * times a second. A call of {@link #wake} only brings the next look forward, so nothing depends on
 * one. When all is quiet, no task or timer exists, and the next {@link #noteActivity} sets the
 * timer again.
 */
final class UpkeepTimer {
  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** The upkeep, as its timer sees it. */
  interface Work {
    /**
     * Does a little. Returns the time until there is more to do, or {@link RebuildPlanner#NEVER}.
     */
    long run();

    /** Returns whether {@link #run} may have something to do before that time. Takes no time. */
    boolean mayBeDue();

    /** Returns a number that changes whenever the gate is used in a way that can make work due. */
    long activity();

    /** Called once, when the timer is closed and no task is left. */
    void release();
  }

  private final UpkeepEnvironment environment;
  private final Work work;

  // Guarded by this.
  private boolean started;
  private boolean closed;
  private boolean taskExists;
  private boolean wokenDuringTask;
  private boolean hasDeadline;
  private long deadlineNanos;
  private long activityAtLook = -1;
  private @Nullable Future<?> timer;

  /**
   * Whether no task or timer is going to look at what happens next. It is set before either is
   * asked for, so that if that fails, as on a full heap, the next activity tries again.
   */
  private volatile boolean asleep;

  UpkeepTimer(UpkeepEnvironment environment, Work work) {
    this.environment = environment;
    this.work = work;
  }

  synchronized void start() {
    started = true;
    wake();
  }

  /** Returns whether a task runs or is about to. This object is notified when one ends. */
  synchronized boolean hasTask() {
    return taskExists;
  }

  void noteActivity() {
    if (asleep) {
      watchAgain();
    }
  }

  private synchronized void watchAgain() {
    if (asleep) {
      lookIn(LOOK_NANOS);
      asleep = false;
    }
  }

  /** Has a task run now, or again after the one that is running. */
  synchronized void wake() {
    wokenDuringTask = true;
    if (started && !taskExists && !closed) {
      asleep = true;
      environment.execute(this::runTask);
      taskExists = true;
      asleep = false;
      cancelTimer();
    }
  }

  private void runTask() {
    synchronized (this) {
      wokenDuringTask = false;
    }
    long delay = RebuildPlanner.FIRST_RETRY.toNanos();
    try {
      delay = work.run();
    } finally {
      endTask(delay);
    }
  }

  private synchronized void endTask(long delayNanos) {
    taskExists = false;
    notifyAll();
    hasDeadline = delayNanos != RebuildPlanner.NEVER;
    deadlineNanos = environment.nanoTime() + delayNanos;
    if (closed) {
      work.release();
    } else if (wokenDuringTask || delayNanos == 0) {
      wake();
    } else {
      watch();
    }
  }

  /**
   * Sets the timer for the next look, or only for the deadline if nothing has happened since the
   * last.
   */
  private synchronized void watch() {
    // This is set before the counts are read, and read after they are raised, so no activity is
    // missed.
    asleep = true;
    long activity = work.activity();
    if (activity != activityAtLook) {
      activityAtLook = activity;
      watchAgain();
    } else if (hasDeadline) {
      lookIn(RebuildPlanner.NEVER);
    }
  }

  private synchronized void lookIn(long nanos) {
    cancelTimer();
    if (!closed) {
      long delay = hasDeadline ? Math.min(nanos, deadlineNanos - environment.nanoTime()) : nanos;
      timer = environment.schedule(this::look, delay);
    }
  }

  private synchronized void look() {
    if (taskExists || closed) {
      return;
    }
    asleep = true;
    if ((hasDeadline && environment.nanoTime() - deadlineNanos >= 0) || work.mayBeDue()) {
      wake();
    } else {
      watch();
    }
  }

  /** Starts no more tasks, and does not wait for the one that may be running. */
  synchronized void close() {
    if (!closed && !taskExists) {
      work.release();
    }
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
}
