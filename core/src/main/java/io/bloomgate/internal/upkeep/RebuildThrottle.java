package io.bloomgate.internal.upkeep;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Holds one rebuild to half of a core, and of the backend's time, by resting as long as it works.
 */
final class RebuildThrottle {
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final UpkeepEnvironment environment;
  private final BooleanSupplier urgent;
  private long workingSince;

  /** While {@code urgent} says true, the rebuild does not rest. */
  RebuildThrottle(UpkeepEnvironment environment, BooleanSupplier urgent) {
    this.environment = environment;
    this.urgent = urgent;
    this.workingSince = environment.nanoTime();
  }

  /** Rests if a slice of work has been done since the last rest. */
  void rest() {
    long now = environment.nanoTime();
    if (now - workingSince >= SLICE_NANOS) {
      long until = now + (now - workingSince);
      while (until - now > 0 && !urgent.getAsBoolean()) {
        environment.pause(Math.min(SLICE_NANOS, until - now));
        now = environment.nanoTime();
      }
      workingSince = now;
    }
  }
}
