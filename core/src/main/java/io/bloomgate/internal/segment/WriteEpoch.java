package io.bloomgate.internal.segment;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The writes that began on one stripe of the {@link WriteLocks} between the starts of two rebuilds.
 * A rebuild waits for the earlier epochs only, so a steady stream of new writes cannot hold it up.
 */
public final class WriteEpoch {
  private final AtomicLong ended = new AtomicLong();

  /** Guarded by its stripe. */
  private long begun;

  WriteEpoch() {}

  WriteEpoch begin() {
    begun++;
    return this;
  }

  /** Says that one write has reached the backend, or never will. Each write calls this once. */
  public void end() {
    ended.incrementAndGet();
  }

  /** Meaningful only while no more writes can join: under its stripe, or once it is closed. */
  boolean allEnded() {
    return ended.get() == begun;
  }
}
