package io.bloomgate.store;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that starts at the epoch, and moves only when a test moves it. Thread-safe. */
final class SteppedClock implements InstantSource {
  private final AtomicLong millis = new AtomicLong();

  void set(long time) {
    millis.set(time);
  }

  void step(long by) {
    millis.addAndGet(by);
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis.get());
  }
}
