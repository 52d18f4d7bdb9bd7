package io.bloomgate.internal.segment;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a sample whether a segment's new keys come in ascending order, above its old ones. It
 * is only a hint for where to cut: the range above the cut is scanned like any other.
 */
public final class AscendingKeys {
  /** One new key in this many is looked at, so keys that are out of order by fewer still ascend. */
  static final int SAMPLE = 32;

  private static final int MIN_SAMPLES = 4;

  private byte[] highest = Segment.FIRST_KEY;
  private byte[] secondHighest = Segment.FIRST_KEY;
  private long samples;
  private long ascents;

  /** Notes one of the last keys of the segment's scan. */
  public synchronized void startAbove(byte[] scanned) {
    highest = scanned;
  }

  synchronized void sample(byte[] key) {
    samples++;
    if (Arrays.compareUnsigned(key, highest) > 0) {
      byte[] copy = key.clone();
      secondHighest = highest;
      highest = copy;
      ascents++;
    }
  }

  /** Returns a short boundary just below the newest keys, or null if the keys do not ascend. */
  public synchronized byte @Nullable [] boundary() {
    if (samples < MIN_SAMPLES || ascents < samples - samples / 8) {
      return null;
    }
    // The highest is above the second highest, which is a key of the segment. So this is too.
    return Arrays.copyOf(highest, Arrays.mismatch(secondHighest, highest) + 1);
  }
}
