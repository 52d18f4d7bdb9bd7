package io.bloomgate.internal;

import io.bloomgate.internal.Segment.Origin;
import org.jspecify.annotations.Nullable;

/** When a segment is rebuilt, split or merged, and how large its next filter is. */
final class Policy {
  /** Room above the scanned keys. At a rate of 1%, these come to 11.9 and 19.3 bits a key. */
  static final double SETTLED_ROOM = 1.14;

  private static final double GROWING_ROOM = 1.85;

  /** A growing segment splits unless a rebuild gains it at least this much room. */
  private static final double WORTHWHILE_ROOM = 1.5;

  /** A filter with this many times the room that its live keys need is rebuilt smaller. */
  private static final double WASTEFUL_ROOM = 2.3;

  private static final long MIN_CAPACITY = 256;

  /** The budget counts a segment as at least this many keys, so an empty one gets bits too. */
  private static final long MIN_BUDGETED_KEYS = 64;

  final long segmentKeys;
  final double rate;

  /** Whether segments are split and merged just to fit {@link #segmentKeys}. */
  volatile boolean reshapes = true;

  /** The bits a key of a full filter, which just meets the rate. */
  private final double fullBits;

  private final int fullProbes;
  private final long minCapacity;

  /** A filter's shape, and what it is good for. No blocks means no filter. */
  record Shape(int probes, long blocks, long capacity, Origin origin) {
    long bytes() {
      return 8 * blocks * probes;
    }

    @Nullable Bits allocate() {
      return blocks == 0 ? null : new Bits(probes, blocks);
    }
  }

  Policy(long segmentKeys, double rate) {
    this.segmentKeys = segmentKeys;
    this.rate = rate;
    this.fullBits = Sizing.bitsPerKey(rate);
    this.fullProbes = Sizing.probes(fullBits);
    this.minCapacity = Math.min(MIN_CAPACITY, segmentKeys);
  }

  boolean splits() {
    return segmentKeys != Segments.NEVER_SPLIT;
  }

  /** Returns whether writes have overfilled the filter, or left much of it dead. */
  boolean isWorn(Segment segment) {
    long deletes = segment.deleted.sum();
    return segment.keys() > segment.capacity
        || (deletes > minCapacity / 2
            && (3 * deletes > segment.keys()
                || segment.capacity > WASTEFUL_ROOM * Math.max(minCapacity, segment.liveKeys())));
  }

  /** Returns whether lookups lose more by waiting for a rebuild than by sharing the machine. */
  static boolean isUrgent(Segment segment) {
    return segment.origin == Origin.UNSCANNED
        || (segment.origin != Origin.SQUEEZED
            && segment.keys() - segment.capacity > segment.capacity / 8);
  }

  boolean needsRebuild(Segment segment) {
    return !segment.isCounted()
        || isWorn(segment)
        || segment.observed.poor()
        || (reshapes && segment.liveKeys() > segmentKeys);
  }

  /** Returns whether neighbours with this many live keys between them should be one segment. */
  boolean shouldMerge(long liveKeys) {
    return reshapes && liveKeys <= segmentKeys / 4;
  }

  /** Returns the false positives after which a segment's observed rate is judged. */
  static long window(Segment segment) {
    return Math.max(64, segment.scannedKeys / 256);
  }

  /** Returns about how many keys the first new segment takes, of an estimated {@code keys}. */
  long pieceKeys(long keys, boolean growing) {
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
    long maxWords = Math.min(maxBytes / 8, Bits.MAX_WORDS);
    long wanted = capacity(keys, growing ? GROWING_ROOM : SETTLED_ROOM);
    double keysABlock = 64 * fullProbes / fullBits;
    long least = (long) Math.ceil(Math.max(1, keys) / keysABlock);
    long wantedBlocks = Math.max(least, (long) (wanted / keysABlock));
    long settledBlocks = Math.max(least, (long) (capacity(keys, SETTLED_ROOM) / keysABlock));
    long blocks = Math.min(wantedBlocks, maxWords / fullProbes);
    if (blocks >= settledBlocks) {
      long capacity = Math.min(wanted, (long) (blocks * keysABlock));
      return new Shape(fullProbes, blocks, capacity, Origin.FITTED);
    }
    double bitsPerKey = 64.0 * maxWords / Math.max(1, keys);
    int probes = Math.min(fullProbes, Sizing.probes(Math.max(1, bitsPerKey)));
    return bitsPerKey < 1 || maxWords < probes
        ? new Shape(probes, 0, capacity(keys, 2), Origin.SQUEEZED)
        : new Shape(probes, maxWords / probes, capacity(keys, 1.25), Origin.SQUEEZED);
  }

  private long capacity(long keys, double room) {
    return Math.max(keys, Math.min(segmentKeys, Math.max(minCapacity, (long) (keys * room))));
  }
}
