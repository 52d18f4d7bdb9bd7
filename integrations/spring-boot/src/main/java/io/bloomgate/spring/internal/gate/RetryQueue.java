package io.bloomgate.spring.internal.gate;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.internal.background.BackOff;
import io.bloomgate.internal.background.DaemonThreads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Repeats steps on one background thread until each is done. Thread-safe. */
public final class RetryQueue implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  private final AtomicInteger pending = new AtomicInteger();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1,
          task -> DaemonThreads.daemon("bloomgate-watch", task),
          new ThreadPoolExecutor.DiscardPolicy());

  public interface Step {
    /** Returns whether it is done. If not, or if it throws, it is tried again. */
    boolean attempt() throws SQLException;
  }

  public void add(Step step) {
    pending.incrementAndGet();
    schedule(step, new BackOff(Duration.ofMillis(5), Duration.ofMillis(500)));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // An attempt handles its own failures.
  private void schedule(Step step, BackOff backOff) {
    thread.schedule(() -> attempt(step, backOff), backOff.nextNanos(), NANOSECONDS);
  }

  private void attempt(Step step, BackOff backOff) {
    try {
      if (step.attempt()) {
        pending.decrementAndGet();
        return;
      }
    } catch (SQLException | RuntimeException | Error e) {
      LOG.debug("The database could not be asked; lookups pass through until it can", e);
    }
    schedule(step, backOff);
  }

  public boolean isEmpty() {
    return pending.get() == 0;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
