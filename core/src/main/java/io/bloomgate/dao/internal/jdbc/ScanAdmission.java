package io.bloomgate.dao.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/**
 * Keeps the scans of many gates from taking all the connections of one pool, and the heap for all
 * their rows, at once. Thread-safe.
 *
 * <p>Two scans run at a time. A fixed limit would let two that hang stop all others, so one more is
 * admitted once the youngest has run for a while: 2 s for a third, 8 s for a fourth, 18 s for a
 * fifth.
 */
final class ScanAdmission {
  private static final long STEP_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** By identity, as a data source may be a proxy that has no {@code hashCode}. */
  private static final Cache<DataSource, ScanAdmission> BY_SOURCE =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  /** When each running scan was admitted, the youngest last. */
  private final Deque<Long> running = new ArrayDeque<>();

  static ScanAdmission of(DataSource source) {
    return BY_SOURCE.get(source, unused -> new ScanAdmission());
  }

  /** Waits until a scan may start. The caller runs the result when it has ended. */
  synchronized Runnable admit() throws InterruptedException {
    for (long wait = waitNanos(); wait > 0; wait = waitNanos()) {
      TimeUnit.NANOSECONDS.timedWait(this, wait);
    }
    Long start = System.nanoTime();
    Runnable end = () -> end(start);
    running.add(start);
    return end;
  }

  private long waitNanos() {
    long others = running.size() - 1L;
    return others <= 0 ? 0 : running.getLast() + others * others * STEP_NANOS - System.nanoTime();
  }

  private synchronized void end(Long start) {
    running.remove(start);
    notifyAll();
  }
}
