package io.bloomgate.internal;

import io.bloomgate.SegmentInfo;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A key range with its filter. Without a filter it passes every lookup through. */
public final class Segment {
  static final byte[] FIRST_KEY = {};

  /** How a segment came to be. The order is a stored format. */
  enum Origin {
    /** Never scanned, so without a filter. */
    UNSCANNED,
    /** Complete, but with a filter that was not sized for it: the rest of a split, or a guess. */
    PROVISIONAL,
    /** Scanned, with the filter that it needs. */
    FITTED,
    /** Scanned, with a smaller filter than it needs, or none, for lack of memory. */
    SQUEEZED
  }

  final byte[] from;
  final byte @Nullable [] to;
  final @Nullable Bits bits;
  final Origin origin;

  /** The keys that the scan counted; an estimate unless fitted or squeezed. */
  final long scannedKeys;

  /** The keys that the filter takes before it is rebuilt. */
  final long capacity;

  final LongAdder deleted = new LongAdder();
  final Observations observed = new Observations();
  final long createdNanos = System.nanoTime();

  // Set before the segment is published.

  /** The version of the first table that had this filter. */
  long since;

  /** Whether the segment that a provisional one came from was growing. */
  boolean wasGrowing;

  /** How long it took to build this segment. */
  long buildNanos;

  // Written under the lock of LiveTable. Upkeep reads them without it, as hints.
  long adds;
  long rangeDeletes;
  @Nullable WriteLog log;

  /** Spares upkeep repeated wake-ups. A race only causes one more. */
  boolean reportedDue;

  // Upkeep's own.
  int failures;
  long retryNanos;

  Segment(
      byte[] from,
      byte @Nullable [] to,
      @Nullable Bits bits,
      Origin origin,
      long scannedKeys,
      long capacity) {
    this.from = from;
    this.to = to;
    this.bits = bits;
    this.origin = origin;
    this.scannedKeys = scannedKeys;
    this.capacity = capacity;
  }

  static Segment unscanned(byte[] from, byte @Nullable [] to, long guessedKeys) {
    return new Segment(from, to, null, Origin.UNSCANNED, guessedKeys, Long.MAX_VALUE);
  }

  /** Returns the keys in the filter, deleted ones included. */
  long keys() {
    return scannedKeys + adds;
  }

  long liveKeys() {
    return Math.max(0, keys() - deleted.sum());
  }

  long filterBytes() {
    return bits == null ? 0 : bits.sizeInBytes();
  }

  boolean isCounted() {
    return origin == Origin.FITTED || origin == Origin.SQUEEZED;
  }

  boolean isGrowing() {
    return wasGrowing || (isCounted() && adds > scannedKeys / 16 && adds > deleted.sum() / 2);
  }

  boolean endsBy(byte[] key) {
    return to != null && Arrays.compareUnsigned(to, key) <= 0;
  }

  double expectedRate() {
    return bits == null ? 1 : Sizing.rate(8.0 * filterBytes() / Math.max(1, keys()), bits.probes());
  }

  SegmentInfo describe(boolean suspended) {
    SegmentInfo.State state;
    if (suspended) {
      state = SegmentInfo.State.SUSPENDED;
    } else if (bits != null) {
      state = log == null ? SegmentInfo.State.READY : SegmentInfo.State.REBUILDING;
    } else {
      state =
          origin == Origin.UNSCANNED ? SegmentInfo.State.UNBUILT : SegmentInfo.State.OVER_BUDGET;
    }
    HexFormat hex = HexFormat.of();
    return new SegmentInfo(
        hex.formatHex(from),
        to == null ? null : hex.formatHex(to),
        liveKeys(),
        8 * filterBytes(),
        expectedRate(),
        observed.rate(),
        state);
  }
}
