package io.bloomgate.internal.background;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The pauses between attempts at something, each twice as long as the last. Not thread-safe. */
public final class BackOff {
  private final long firstNanos;
  private final long longestNanos;
  private long nextNanos;

  public BackOff(Duration first, Duration longest) {
    this.firstNanos = first.toNanos();
    this.longestNanos = longest.toNanos();
    this.nextNanos = firstNanos;
  }

  /** Returns the next pause, for a caller that waits in its own way. */
  public long nextNanos() {
    long pause = nextNanos;
    nextNanos = Math.min(2 * pause, longestNanos);
    return pause;
  }

  /** Sleeps for the next pause. */
  public void sleep() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(nextNanos());
  }

  /** Starts again from the first pause. */
  public void reset() {
    nextNanos = firstNanos;
  }
}
