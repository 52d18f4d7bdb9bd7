package io.bloomgate.internal.upkeep;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of many gates in the order of their arrival, a few at a time.
 *
 * <p>A task should be one slice of a scan, but a single read can take long, or hang. So a turn also
 * ends when its time is up. The task then runs on, and the next one gets another thread. A gate has
 * one task at most, so there are never more threads than gates.
 */
final class Turns implements Executor {
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Executor threads;
  private final UpkeepEnvironment timers;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int freeTurns;

  /** {@code threads} must start each task at once. */
  Turns(int atATime, Executor threads, UpkeepEnvironment timers) {
    this.timers = timers;
    this.threads = threads;
    this.freeTurns = atATime;
  }

  @Override
  public synchronized void execute(Runnable task) {
    waiting.add(task);
    if (freeTurns > 0) {
      boolean started = false;
      try {
        startThread();
        started = true;
      } finally {
        if (!started) {
          waiting.remove(task);
        }
      }
    }
  }

  private synchronized void startThread() {
    threads.execute(this::takeTurns);
    freeTurns--;
  }

  /** Runs tasks until there are none, or one of them has taken too long and lost the turn. */
  private void takeTurns() {
    for (Runnable task = next(); task != null; task = next()) {
      if (!runInTime(task) && !takeFreeTurn()) {
        return;
      }
    }
  }

  private synchronized boolean takeFreeTurn() {
    if (freeTurns == 0) {
      return false;
    }
    freeTurns--;
    return true;
  }

  private synchronized @Nullable Runnable next() {
    Runnable task = waiting.poll();
    if (task == null) {
      freeTurns++;
    }
    return task;
  }

  private boolean runInTime(Runnable task) {
    AtomicBoolean ended = null;
    Future<?> timer = null;
    try {
      AtomicBoolean turnEnded = new AtomicBoolean();
      timer = timers.schedule(() -> passOn(turnEnded), TURN_NANOS);
      ended = turnEnded;
    } catch (OutOfMemoryError e) {
      // The task runs without a limit then. To drop it, or the turn, would stall gates for good.
    }
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      // The task has reported what it could. The other gates still need this turn.
    }
    if (timer != null) {
      timer.cancel(false);
    }
    return ended == null || ended.compareAndSet(false, true);
  }

  private synchronized void passOn(AtomicBoolean turnEnded) {
    if (turnEnded.compareAndSet(false, true)) {
      freeTurns++;
      if (!waiting.isEmpty()) {
        startThread();
      }
    }
  }
}
