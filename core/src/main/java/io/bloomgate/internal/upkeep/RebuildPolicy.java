package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.Sizing;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.Segment.Origin;
import io.bloomgate.internal.segment.SegmentTable;
import org.jspecify.annotations.Nullable;

/**
 * When a segment is rebuilt, split or merged, and how large its next filter is.
 *
 * <p>A filter cannot grow, so it is built with <i>room</i>: its capacity is some factor times the
 * keys that the scan found. Little room saves memory, and much room saves rebuilds. A segment that
 * has been growing therefore gets much, and any other little. Much is at least 1.7, because the
 * keys that fill such a filter then pay for the next scan: it reads 1.7 for each 0.7 written.
 */
final class RebuildPolicy {
  /** The room of a segment that is not growing. At a rate of 1%, that is 11.9 bits a key. */
  static final double SETTLED_ROOM = 1.14;

  /** The room of a growing segment: 19.3 bits a key at that rate. */
  private static final double GROWING_ROOM = 1.85;

  /** A growing segment is split if the limit on its keys would leave it less room than this. */
  private static final double WORTHWHILE_ROOM = 1.7;

  /** A filter with this many times the room that its live keys need is rebuilt smaller. */
  private static final double WASTEFUL_ROOM = 2.3;

  /** The filter above a sealed segment takes at most this share of the gate's keys. */
  private static final double SHARE_ABOVE_SEAL = 0.75;

  /** Room that is set by the writes to come is at most this many times those to the last filter. */
  private static final int MAX_ROOM_TO_ADDS = 8;

  /** An extension has room for this many times the keys that its segment has. */
  private static final int EXTENSION_ROOM = 3;

  /**
   * It is sized for this many times the keys that it is to take. That leaves it a quarter of the
   * usual false positives, which add to those of the filters before it.
   */
  private static final double EXTENSION_MARGIN = 1.3;

  /** Each costs a lookup one more cache miss. */
  private static final int MAX_EXTENSIONS = 3;

  /** A scan of fewer keys is over in some hundredths of a second. */
  private static final long MIN_KEYS_TO_EXTEND = 250_000;

  private static final long LARGE_ENTRY_BYTES = 512;
  private static final long MIN_CAPACITY = 256;

  /** The budget counts a segment as at least this many keys, so an empty one gets bits too. */
  private static final long MIN_BUDGETED_KEYS = 64;

  private final long segmentKeys;

  /** Whether segments are split and merged just to fit {@link #segmentKeys}. */
  volatile boolean reshapes = true;

  /** Whether a segment that fills fast is extended, and only later rebuilt. */
  volatile boolean extendsFilters;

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

  /** What a filter takes besides the keys that it starts with: a factor, and at least some keys. */
  record Room(double factor, long keys) {
    static final Room SETTLED = new Room(SETTLED_ROOM, 0);

    static Room of(boolean growing) {
      return growing ? new Room(GROWING_ROOM, 0) : SETTLED;
    }

    Room atLeast(double someKeys) {
      return new Room(factor, Math.max(keys, (long) someKeys));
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
   * Returns whether the segment needs a new filter to meet the rate, or to be of the right size.
   */
  boolean isOutdated(Segment segment) {
    return !segment.isCounted()
        || segment.keys() > segment.capacity()
        || (reshapes && segment.liveKeys() > segmentKeys && segment.extensions() == 0);
  }

  /** Returns whether new keys have filled the segment, and another filter could spare its scan. */
  boolean canExtend(Segment segment) {
    return extendsFilters
        && segment.origin() == Origin.FITTED
        && segment.hasFilter()
        && segment.keys() > segment.capacity()
        && segment.keys() >= Math.min(MIN_KEYS_TO_EXTEND, segmentKeys / 16)
        && segment.extensions() < MAX_EXTENSIONS
        && 3 * segment.deletes() <= segment.keys()
        && sealAt(segment) == null;
  }

  /** Returns the filter to extend the segment by, whose capacity counts only the keys to come. */
  Shape extension(Segment segment) {
    long room = EXTENSION_ROOM * segment.liveKeys();
    double words = EXTENSION_MARGIN * room * bitsPerKeyWhenFull / 64;
    long blocks = (long) Math.min(words, BlockedBloom.MAX_WORDS) / usualProbes;
    return new Shape(usualProbes, Math.max(1, blocks), room, Origin.FITTED);
  }

  /** Returns whether a new filter would be much more accurate or much smaller. */
  boolean isStale(Segment segment) {
    long deletes = segment.deletes();
    return segment.stats().isRateTooHigh()
        || segment.extensions() > 0
        // The backend's guess of a small range's keys is poor, and a scan tells for little more.
        || (segment.rangeDeletes() > 0
            && segment.hasMeasuredCost()
            && isCheap(segment.estimatedCost()))
        // A scan of a deleted prefix steps over all its keys, so a few can cost more than many
        // other false positives.
        || (deletes + segment.rangeDeletes() > 0
            && segment.stats().wastedNanos() * ScanAccount.WAIT_FACTOR > scanNanos(segment))
        || (deletes > minCapacity / 2 && 3 * deletes > segment.keys())
        || (!segment.isPresized()
            && segment.capacity()
                > WASTEFUL_ROOM * Math.max(minCapacity, segment.liveKeys())
                    + roomForRetries(segment, segment.liveKeys()));
  }

  /**
   * The same keys in a filter of another size have other false positives, so each retry gets more
   * room.
   */
  static double roomForRetries(Segment segment, long keys) {
    return segment.stats().retries() * Math.max(64, keys / 32.0);
  }

  /** Returns whether a segment has so few keys that they do not show in the cost of its scan. */
  static boolean isNearlyEmpty(Segment segment) {
    return segment.liveKeys() <= MIN_CAPACITY / 2;
  }

  /** Guesses how long a scan of the segment takes, even if this process has made none. */
  static long scanNanos(Segment segment) {
    return segment.hasMeasuredCost()
        ? segment.estimatedCost().nanos()
        : ScanCost.NANOS_PER_KEY * segment.liveKeys();
  }

  static boolean isCheap(ScanCost cost) {
    return cost.bytes() <= ScanAccount.OPENING.bytes();
  }

  /**
   * Returns where to cut a segment that ascending keys have nearly filled, so that the part below
   * keeps its filter and needs no scan. Returns null for any other segment, and for one so small
   * that a rebuild costs less than one more segment would.
   */
  byte @Nullable [] sealAt(Segment segment) {
    boolean worthKeeping =
        splits()
            && reshapes
            && segment.isCounted()
            && segment.hasFilter()
            && segment.keys() >= segment.nearlyFull()
            && 3 * segment.deletes() <= 2 * segment.keys()
            && (segment.liveKeys() > segmentKeys / 4 || !isCheap(segment.estimatedCost()));
    return worthKeeping ? segment.order().boundary() : null;
  }

  /** Returns the room for the range above a sealed segment, which has next to no keys so far. */
  Room roomAboveSeal(Segment sealed, long keysOfGate, long scanned) {
    double keys = limitByAdds(SHARE_ABOVE_SEAL * keysOfGate, sealed.adds());
    return Room.SETTLED.atLeast(Math.min(keys, (double) (segmentKeys - scanned)));
  }

  /**
   * Returns the room for that many keys, of which a scan reads that many bytes each. Beside large
   * values a filter weighs nothing and a scan much, so there even a settled one has room to pay for
   * the next.
   */
  static Room room(boolean growing, long keys, long bytesPerKey) {
    return Room.of(growing).atLeast(bytesPerKey >= LARGE_ENTRY_BYTES ? 0.55 * keys : 0);
  }

  static double limitByAdds(double keys, long adds) {
    return Math.min(keys, (double) MAX_ROOM_TO_ADDS * adds);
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
    return isOutdated(segment) || isStale(segment);
  }

  /** A quick look, from any thread, for whether the planner should take a closer one. */
  boolean mayHaveWork(SegmentTable table) {
    long keysOfPrevious = segmentKeys;
    for (Segment segment : table.segments()) {
      long keys = segment.liveKeys();
      if (needsRebuild(segment) || sealAt(segment) != null || shouldMerge(keysOfPrevious + keys)) {
        return true;
      }
      keysOfPrevious = keys;
    }
    return false;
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
  long wantedBytes(long keys, Room room) {
    return shape(keys, room, Long.MAX_VALUE).bytes();
  }

  /** Returns the best filter for {@code keys} in at most {@code maxBytes}. */
  Shape shape(long keys, Room room, long maxBytes) {
    long maxWords = Math.min(maxBytes / 8, BlockedBloom.MAX_WORDS);
    long wanted = Math.max(capacity(keys, room.factor), keys + Math.min(segmentKeys, room.keys));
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
