package io.bloomgate.store.internal.expiry;

import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A store's time, in milliseconds since the epoch. It follows its source, but stands still while
 * that is behind. Thread-safe.
 */
public final class StoreClock {
  private final InstantSource source;
  private final AtomicLong last = new AtomicLong(Long.MIN_VALUE);

  public StoreClock(InstantSource source) {
    this.source = source;
  }

  public long now() {
    return advanceTo(source.millis());
  }

  /** Returns the latest time that anybody has been given, without asking the source. */
  public long last() {
    return last.get();
  }

  /** Returns how far the source is behind, or a number below 1 if it is not. */
  public long millisAheadOfSource() {
    return last() - source.millis();
  }

  /** Keeps the time from being earlier than that from now on, and returns it. */
  public long advanceTo(long time) {
    long known = last.get();
    return time <= known ? known : last.accumulateAndGet(time, Math::max);
  }

  /** Adds a duration that is not negative, and stops at the end of time. */
  public static long plus(long time, long millis) {
    long sum = time + millis;
    return sum < time ? Long.MAX_VALUE : sum;
  }
}
