package io.bloomgate.spring.internal.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.internal.background.DaemonThreads;
import java.sql.SQLException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Repeats steps on one background thread until each is done. */
final class Chores implements AutoCloseable {
  private static final long FIRST_PAUSE_MILLIS = 5;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  private final AtomicInteger pending = new AtomicInteger();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1,
          task -> DaemonThreads.daemon("bloomgate-watch", task),
          new ThreadPoolExecutor.DiscardPolicy());

  interface Step {
    /** Returns whether it is done. If not, or if it throws, it is tried again. */
    boolean attempt() throws SQLException;
  }

  void add(Step step) {
    pending.incrementAndGet();
    schedule(step, FIRST_PAUSE_MILLIS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // An attempt handles its own failures.
  private void schedule(Step step, long pause) {
    thread.schedule(() -> attempt(step, pause), pause, MILLISECONDS);
  }

  private void attempt(Step step, long pause) {
    try {
      if (step.attempt()) {
        pending.decrementAndGet();
        return;
      }
    } catch (SQLException | RuntimeException | Error e) {
      Watch.LOG.debug("The database could not be asked; lookups pass through until it can", e);
    }
    schedule(step, Math.min(2 * pause, LONGEST_PAUSE_MILLIS));
  }

  boolean areDone() {
    return pending.get() == 0;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
