package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.background.DaemonThreads;
import java.security.SecureRandom;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * All that a gate's upkeep takes from outside: a thread, the time, and the seed of its hash. A test
 * supplies its own, so that a failure can be replayed.
 */
public interface UpkeepEnvironment {
  /** Returns the real environment of a backend whose scans are local, on threads that all share. */
  static UpkeepEnvironment shared() {
    return SharedEnvironment.INSTANCE;
  }

  /** Returns a real one with a thread of its own, for scans that may hang. */
  static UpkeepEnvironment dedicated() {
    ScheduledExecutorService executor = DaemonThreads.dedicated();
    return () -> executor;
  }

  /** Returns an executor for the backend's own background work, which is the same each time. */
  ScheduledExecutorService executor();

  /** Runs a step of upkeep, which may take long or hang. */
  default void execute(Runnable task) {
    executor().execute(task);
  }

  /** Runs a task that takes no time, after the delay. */
  default Future<?> schedule(Runnable task, long delayNanos) {
    return DaemonThreads.TIMER.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
  }

  default long nanoTime() {
    return System.nanoTime();
  }

  /** Lets about that much time pass, or less. */
  default void pause(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  /** Returns the seed for a new gate. It is secret, so that nobody can choose false positives. */
  default long newSeed() {
    return new SecureRandom().nextLong();
  }

  /** Called by a rebuild as it passes each step: the points at which a test lets others run. */
  default void reached(RebuildStep step) {}
}
