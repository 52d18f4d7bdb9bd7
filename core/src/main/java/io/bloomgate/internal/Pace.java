package io.bloomgate.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Holds one rebuild to half of a core, and of the backend's time, by resting as long as it works.
 */
final class Pace {
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final BooleanSupplier hurried;
  private long workingSince = System.nanoTime();

  Pace(BooleanSupplier hurried) {
    this.hurried = hurried;
  }

  /** Rests if a slice of work has been done since the last rest. */
  void rest() {
    long now = System.nanoTime();
    if (now - workingSince >= SLICE_NANOS) {
      long until = now + (now - workingSince);
      while (until - now > 0 && !hurried.getAsBoolean()) {
        LockSupport.parkNanos(Math.min(SLICE_NANOS, until - now));
        now = System.nanoTime();
      }
      workingSince = now;
    }
  }
}
