package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.Checks;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.background.DaemonThreads;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Now and then checks an "absent" answer against the backend, to catch a writer that goes around
 * the gate. On a mismatch the gate passes everything through until it is told to scan again.
 *
 * <p>Reading a clock would cost as much as the lookup. So a timer <i>arms</i> a countdown instead,
 * and the hundredth absent lookup after that is checked, which also keeps a quiet gate from
 * checking most of its answers. Only then is the timer set again, so an idle gate has none.
 */
final class SpotCheck {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final int COUNTDOWN = 100;
  private static final String MISMATCH =
      "the backend has a key that the gate was not told of; send every write through the gate or"
          + " use a change feed, then call rescan()";

  private final String name;
  private final Segments segments;
  private final ValueCache cache;
  private final long intervalNanos;
  private final boolean shadow;

  private final AtomicInteger countdown = new AtomicInteger();
  private final LongAdder checks = new LongAdder();
  private final LongAdder mismatches = new LongAdder();
  private final LongAdder backendNanos = new LongAdder();

  // Guarded by this.
  private @Nullable Runnable resume;
  private boolean logged;

  SpotCheck(String name, Segments segments, ValueCache cache, int checksPerSecond, boolean shadow) {
    this.name = name;
    this.segments = segments;
    this.cache = cache;
    this.shadow = shadow;
    this.intervalNanos = TimeUnit.SECONDS.toNanos(1) / Math.max(1, checksPerSecond);
    if (checksPerSecond > 0 && !shadow) {
      armLater();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task cannot fail.
  private void armLater() {
    // The timer holds the countdown alone, so it keeps no closed gate in memory.
    AtomicInteger target = countdown;
    DaemonThreads.TIMER.schedule(() -> target.set(COUNTDOWN), intervalNanos, TimeUnit.NANOSECONDS);
  }

  boolean isArmed() {
    return countdown.getOpaque() > 0;
  }

  /** Counts an "absent" answer. Returns whether this is the one to check. */
  boolean picks() {
    if (!isArmed() || countdown.decrementAndGet() != 0) {
      return false;
    }
    armLater();
    return true;
  }

  void checked(long nanos) {
    checks.increment();
    backendNanos.add(nanos);
  }

  synchronized void mismatch() {
    if (!shadow && resume == null) {
      cache.beginWriteToAll();
      resume = segments.passThrough(MISMATCH);
    }
    mismatches.increment();
    LOG.log(
        logged ? Level.DEBUG : Level.ERROR,
        name
            + (shadow ? " would have given a wrong answer: " : " now passes everything through: ")
            + MISMATCH);
    logged = true;
  }

  /** Drops the filter, and with it the reason that a mismatch gave to pass through. */
  synchronized void startOver() {
    segments.invalidate();
    logged = false;
    if (resume != null) {
      cache.endWriteToAll();
      resume.run();
      resume = null;
    }
  }

  Checks checks() {
    long wrong = mismatches.sum();
    return new Checks(checks.sum(), wrong, backendNanos.sum());
  }
}
