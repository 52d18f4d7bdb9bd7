package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.ScanCost;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one scan in slices of time, and measures what it costs. After each slice the scan rests as
 * long as it has worked, which holds it to half of a core, and of the backend's time.
 *
 * <p>An ordered scan is stopped at the end of a slice, and the next goes on after its last key.
 * Between slices it holds no thread and nothing of the backend. Any other scan cannot be resumed,
 * so it is one long call that rests on its own thread.
 */
final class ScanSlices implements KeySource.Sink {
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /**
   * A slice is at least this many times as long as the wait for its first key, which each repeats.
   */
  private static final int SLICE_TO_START = 8;

  /** The clock is read after this many keys, or after every one where keys come slowly. */
  private static final int KEYS_BETWEEN_CHECKS = 16;

  /** A longer wait for a key is taken for a hang, which costs the backend nothing. */
  private static final long LONGEST_WORK_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final UpkeepEnvironment environment;
  private final SegmentBuilder builder;
  private final boolean ordered;
  private final BooleanSupplier wanted;
  private final BooleanSupplier urgent;

  private long bytes;
  private long nanos;
  private long checkedNanos;
  private long sliceStartNanos;
  private long sliceNanos;
  private int keysUntilCheck;
  private boolean sliceEnded;
  private boolean abandoned;
  private byte @Nullable [] resumeAt;

  /**
   * The scan ends when {@code wanted} says false, and does not rest while {@code urgent} says true.
   */
  ScanSlices(
      UpkeepEnvironment environment,
      SegmentBuilder builder,
      boolean ordered,
      BooleanSupplier wanted,
      BooleanSupplier urgent) {
    this.environment = environment;
    this.builder = builder;
    this.ordered = ordered;
    this.wanted = wanted;
    this.urgent = urgent;
  }

  /** Scans on. Returns true if the scan of {@code [from, to)} has ended, or was abandoned. */
  boolean scanSlice(KeySource source, byte[] from, byte @Nullable [] to) throws Exception {
    byte[] start = resumeAt == null ? from : resumeAt;
    sliceEnded = false;
    sliceNanos = 0;
    keysUntilCheck = 1;
    restartClock();
    source.scan(start, to, this);
    countTime();
    return abandoned || !sliceEnded;
  }

  /** Returns how long to rest after the slice that has just ended. */
  long restNanos() {
    return urgent.getAsBoolean() ? 0 : Math.min(LONGEST_WORK_NANOS, checkedNanos - sliceStartNanos);
  }

  boolean isAbandoned() {
    return abandoned;
  }

  /** Returns the cost so far. That of a scan which has failed ends at its last key. */
  ScanCost cost() {
    return new ScanCost(bytes, nanos);
  }

  @Override
  public boolean accept(byte[] key, int length) {
    return !sliceEnded && !abandoned && builder.add(key, length) && pass(key, length);
  }

  @Override
  public boolean pass(byte[] key, int length) {
    if (sliceEnded || abandoned) {
      return false;
    }
    countKey(length);
    if (sliceEnded) {
      // This key and a zero byte is the very next key that there can be.
      resumeAt = Arrays.copyOf(key, length + 1);
      resumeAt[length] = 0;
    }
    return !sliceEnded && !abandoned;
  }

  @Override
  public boolean acceptHash(long hash) {
    return !abandoned && builder.addHash(hash);
  }

  @Override
  public void countKey(int length) {
    bytes += length + ScanCost.ENTRY_BYTES;
    if (--keysUntilCheck == 0) {
      checkClock();
    }
  }

  @Override
  public void countBytes(long more) {
    bytes += more;
  }

  @Override
  public void restartClock() {
    sliceStartNanos = environment.nanoTime();
    checkedNanos = sliceStartNanos;
  }

  private void checkClock() {
    long elapsed = countTime();
    keysUntilCheck = elapsed > SLICE_NANOS / 64 ? 1 : KEYS_BETWEEN_CHECKS;
    abandoned = abandoned || !wanted.getAsBoolean();
    if (sliceNanos == 0) {
      sliceNanos = ordered ? Math.max(SLICE_NANOS, SLICE_TO_START * elapsed) : SLICE_NANOS;
    }
    if (checkedNanos - sliceStartNanos < sliceNanos) {
      return;
    }
    if (ordered) {
      sliceEnded = true;
    } else {
      restHere();
    }
  }

  private long countTime() {
    long elapsed = environment.nanoTime() - checkedNanos;
    checkedNanos += elapsed;
    nanos += Math.min(elapsed, LONGEST_WORK_NANOS);
    return elapsed;
  }

  /** The backend's query stays open meanwhile, so a long wait for a key earns no long rest. */
  private void restHere() {
    if (!abandoned && !urgent.getAsBoolean()) {
      environment.pause(SLICE_NANOS);
    }
    restartClock();
  }
}
