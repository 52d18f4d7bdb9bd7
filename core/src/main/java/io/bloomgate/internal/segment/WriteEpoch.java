package io.bloomgate.internal.segment;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The writes that began between the starts of two rebuilds. A rebuild waits for the earlier epochs
 * only, so a steady stream of new writes cannot hold it up.
 */
public final class WriteEpoch {
  private final AtomicLong ended = new AtomicLong();

  /** Guarded by the lock of {@link LiveTable}. */
  long begun;

  WriteEpoch() {}

  /** Says that one write has reached the backend, or never will. Each write calls this once. */
  public void end() {
    ended.incrementAndGet();
  }

  /** Meaningful only once the epoch is closed, so that no more writes can join. */
  boolean allEnded() {
    return ended.get() == begun;
  }
}
