package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.Sizing;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.Segment.Origin;
import org.jspecify.annotations.Nullable;

/**
 * When a segment is rebuilt, split or merged, and how large its next filter is.
 *
 * <p>A filter cannot grow, so it is built with <i>room</i>: its capacity is some factor times the
 * keys that the scan found. Little room saves memory, and much room saves rebuilds. A segment that
 * has been growing therefore gets much, and any other little.
 */
final class RebuildPolicy {
  /** The room of a segment that is not growing. At a rate of 1%, that is 11.9 bits a key. */
  static final double SETTLED_ROOM = 1.14;

  /** The room of a growing segment: 19.3 bits a key at that rate. */
  private static final double GROWING_ROOM = 1.85;

  /** A growing segment is split if the limit on its keys would leave it less room than this. */
  private static final double WORTHWHILE_ROOM = 1.5;

  /** A filter with this many times the room that its live keys need is rebuilt smaller. */
  private static final double WASTEFUL_ROOM = 2.3;

  private static final long MIN_CAPACITY = 256;

  /** The budget counts a segment as at least this many keys, so an empty one gets bits too. */
  private static final long MIN_BUDGETED_KEYS = 64;

  private final long segmentKeys;

  /** Whether segments are split and merged just to fit {@link #segmentKeys}. */
  volatile boolean reshapes = true;

  /** The bits a key of a full filter, which just meets the rate. */
  private final double bitsPerKeyWhenFull;

  private final int usualProbes;
  private final long minCapacity;

  /** The size of a filter, and the keys that it takes. With no blocks, there is no filter. */
  record Shape(int probes, long blocks, long capacity, Origin origin) {
    long bytes() {
      return 8 * blocks * probes;
    }

    @Nullable BlockedBloom allocate() {
      return blocks == 0 ? null : new BlockedBloom(probes, blocks);
    }
  }

  RebuildPolicy(long segmentKeys, double rate) {
    this.segmentKeys = segmentKeys;
    this.bitsPerKeyWhenFull = Sizing.bitsPerKey(rate);
    this.usualProbes = Sizing.probes(bitsPerKeyWhenFull);
    this.minCapacity = Math.min(MIN_CAPACITY, segmentKeys);
  }

  boolean splits() {
    return segmentKeys != GateConfig.NEVER_SPLIT;
  }

  /**
   * Returns whether writes have put more keys into the filter than it takes, or have deleted so
   * many that a new one would be much more accurate or much smaller.
   */
  boolean isOverfullOrMostlyDeleted(Segment segment) {
    long deletes = segment.deletes();
    return segment.keys() > segment.capacity()
        || (deletes > minCapacity / 2
            && (3 * deletes > segment.keys()
                || segment.capacity() > WASTEFUL_ROOM * Math.max(minCapacity, segment.liveKeys())));
  }

  /**
   * Returns whether the rebuild should run at full speed: the segment has no filter yet, or one
   * that is more than an eighth overfull.
   */
  static boolean isUrgent(Segment segment) {
    return segment.isUnscanned()
        || (segment.origin() != Origin.UNDERSIZED
            && segment.keys() - segment.capacity() > segment.capacity() / 8);
  }

  boolean needsRebuild(Segment segment) {
    return !segment.isCounted()
        || isOverfullOrMostlyDeleted(segment)
        || segment.stats().isRateTooHigh()
        || (reshapes && segment.liveKeys() > segmentKeys);
  }

  /** Returns whether neighbours with this many live keys between them should be one segment. */
  boolean shouldMerge(long liveKeys) {
    return reshapes && liveKeys <= segmentKeys / 4;
  }

  /** Returns how many false positives it takes before the rate of a segment is looked at. */
  static long falsePositiveWindow(Segment segment) {
    return Math.max(64, segment.scannedKeys() / 256);
  }

  /**
   * Returns about how many keys the next new segment should take, when {@code keys} are split into
   * the fewest equal segments that each have room.
   */
  long firstSegmentKeys(long keys, boolean growing) {
    long most = Math.max(1, (long) (segmentKeys / (growing ? WORTHWHILE_ROOM : SETTLED_ROOM)));
    return keys <= most ? most : keys / ((keys - 1) / most + 1);
  }

  static long budgetedKeys(long keys) {
    return Math.max(keys, MIN_BUDGETED_KEYS);
  }

  /** Returns the size of a filter for {@code keys} when memory is no object. */
  long wantedBytes(long keys, boolean growing) {
    return shape(keys, growing, Long.MAX_VALUE).bytes();
  }

  /** Returns the best filter for {@code keys} in at most {@code maxBytes}. */
  Shape shape(long keys, boolean growing, long maxBytes) {
    long maxWords = Math.min(maxBytes / 8, BlockedBloom.MAX_WORDS);
    long wanted = capacity(keys, growing ? GROWING_ROOM : SETTLED_ROOM);
    double keysPerBlock = 64 * usualProbes / bitsPerKeyWhenFull;
    long least = (long) Math.ceil(Math.max(1, keys) / keysPerBlock);
    long wantedBlocks = Math.max(least, (long) (wanted / keysPerBlock));
    long settledBlocks = Math.max(least, (long) (capacity(keys, SETTLED_ROOM) / keysPerBlock));
    long blocks = Math.min(wantedBlocks, maxWords / usualProbes);
    if (blocks >= settledBlocks) {
      long capacity = Math.min(wanted, (long) (blocks * keysPerBlock));
      return new Shape(usualProbes, blocks, capacity, Origin.FITTED);
    }
    // The budget is short. Such a filter is never as accurate as asked for, so its capacity only
    // says when it has become worse again. Below one bit a key it would skip too little to be worth
    // having.
    double bitsPerKey = 64.0 * maxWords / Math.max(1, keys);
    int probes = Math.min(usualProbes, Sizing.probes(Math.max(1, bitsPerKey)));
    return bitsPerKey < 1 || maxWords < probes
        ? new Shape(probes, 0, capacity(keys, 2), Origin.UNDERSIZED)
        : new Shape(probes, maxWords / probes, capacity(keys, 1.25), Origin.UNDERSIZED);
  }

  private long capacity(long keys, double room) {
    return Math.max(keys, Math.min(segmentKeys, Math.max(minCapacity, (long) (keys * room))));
  }
}
