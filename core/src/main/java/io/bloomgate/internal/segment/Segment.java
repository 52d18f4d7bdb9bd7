package io.bloomgate.internal.segment;

import io.bloomgate.PrefixShape;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.Sizing;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A key range with its filter. Without a filter it passes every lookup through.
 *
 * <p>A segment that has been {@link #extended} also has <i>full filters</i>, which hold its earlier
 * keys and take no more. A lookup asks them all.
 */
public final class Segment {
  /** The smallest key of all. */
  @SuppressWarnings("MutablePublicArray") // It has no element to change.
  public static final byte[] FIRST_KEY = {};

  /** How a segment came to be. The order is a stored format. */
  public enum Origin {
    /** Never scanned, so without a filter. */
    UNSCANNED,
    /** Complete, but with a filter that was not sized for it: the rest of a split, or a guess. */
    PROVISIONAL,
    /** Scanned, with the filter that it needs. */
    FITTED,
    /** Scanned, with a smaller filter than it needs, or none, for lack of memory. */
    UNDERSIZED
  }

  final byte[] from;
  final byte @Nullable [] to;
  final @Nullable BlockedBloom bits;
  final Origin origin;
  final long scannedKeys;
  final long capacity;
  final LongAdder deleted = new LongAdder();
  final SegmentStats stats = new SegmentStats();
  final AscendingKeys order = new AscendingKeys();
  final Probe maybe = new Probe(this);

  /** Whoever takes over {@link #bits} must take these too: see {@link #withFilterOf}. */
  private BlockedBloom[] fullFilters = {};

  // The keys in the full filters, and the sum of their rates. Set before it is published.
  private long keysInFullFilters;
  private double rateOfFullFilters;

  /** The version of the first table that had this filter. Set before it is in any table. */
  long firstVersion;

  /**
   * Whether it carries on the growth of the segment that it comes from. Set before it is published.
   */
  boolean wasGrowing;

  /** Whether its filter was sized for keys that were yet to come. Set before it is published. */
  private boolean presized;

  final AtomicLong adds = new AtomicLong();

  // Hints, which racing writes may miscount.
  long addedBytes;
  int deletesSeen;

  // Written under the locks of LiveTable. Upkeep reads them without those, as hints.
  long rangeDeletes;
  @Nullable WriteLog log;

  /** Whether a range delete has touched it, of which {@link DeletedRanges} has no estimate yet. */
  volatile boolean awaitsEstimate;

  /** What the scan of {@link #scannedKeys} cost. Set before it is published. */
  ScanCost cost = ScanCost.NONE;

  public Segment(
      byte[] from,
      byte @Nullable [] to,
      @Nullable BlockedBloom bits,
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

  public static Segment unscanned(byte[] from, byte @Nullable [] to, long guessedKeys) {
    return new Segment(from, to, null, Origin.UNSCANNED, guessedKeys, Long.MAX_VALUE);
  }

  /** Returns a segment for all keys of a backend that has none yet. */
  public static Segment empty(@Nullable BlockedBloom bits, long capacity) {
    Segment segment = new Segment(FIRST_KEY, null, bits, Origin.FITTED, 0, capacity);
    segment.presized = true;
    return segment;
  }

  /** Returns a segment for a part of the other's range, which keeps all its filters. */
  static Segment withFilterOf(
      Segment old, byte[] from, byte @Nullable [] to, Origin origin, long keys, long capacity) {
    Segment part = new Segment(from, to, old.bits, origin, keys, capacity);
    part.fullFilters = old.fullFilters;
    part.keysInFullFilters = old.keysInFullFilters;
    part.rateOfFullFilters = old.rateOfFullFilters;
    part.firstVersion = old.firstVersion;
    return part;
  }

  /**
   * Returns a segment to take this one's place, whose new keys go to an empty filter with that much
   * room. It needs no scan and no log: it keeps this one's filters, so it has every key that is
   * added here, up to the moment when it is published.
   */
  public Segment extended(BlockedBloom empty, long room) {
    long keys = keys();
    Segment next = new Segment(from, to, empty, origin, keys, keys + room);
    next.fullFilters = Arrays.copyOf(fullFilters, fullFilters.length + 1);
    next.fullFilters[fullFilters.length] = Objects.requireNonNull(bits);
    next.keysInFullFilters = keys;
    next.rateOfFullFilters = expectedRate();
    next.firstVersion = firstVersion;
    next.wasGrowing = true;
    next.cost = highestCost();
    next.deleted.add(deletes());
    next.stats.inherit(stats, 1);
    return next;
  }

  /** Returns how often it has been {@link #extended} since its scan. */
  public int extensions() {
    return fullFilters.length;
  }

  boolean mightContain(long hash) {
    if (bits == null || bits.mightContain(hash)) {
      return true;
    }
    for (BlockedBloom full : fullFilters) {
      if (full.mightContain(hash)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether its filter has room for keys that are expected, so that this is no waste. */
  public boolean isPresized() {
    return presized;
  }

  /** Returns the first key of the range, which the caller must not change. */
  public byte[] from() {
    return from;
  }

  public Origin origin() {
    return origin;
  }

  public SegmentStats stats() {
    return stats;
  }

  /** Returns this segment's answer to a key that it cannot rule out. */
  public Probe maybe() {
    return maybe;
  }

  /** Returns the keys that the scan found, which is an estimate unless {@link #isCounted}. */
  public long scannedKeys() {
    return scannedKeys;
  }

  /** Returns how many keys the filter takes before it should be rebuilt. */
  public long capacity() {
    return capacity;
  }

  /**
   * Returns the keys at which there is just enough room left to cut the range and keep the filter
   * for its lower part: seven eighths of the capacity, but not before half of the room is used.
   */
  public long nearlyFull() {
    return capacity - Math.min(capacity / 8, (capacity - scannedKeys) / 2);
  }

  public AscendingKeys order() {
    return order;
  }

  /** Returns whether this process has measured a scan of the range. */
  public boolean hasMeasuredCost() {
    return cost.nanos() > 0;
  }

  /**
   * Guesses what a scan would cost now, from the last one and the writes since. Deleted keys are
   * taken to need no bytes, but still their time, as a scan may have to step over them.
   */
  public ScanCost estimatedCost() {
    return new ScanCost(costOf(liveKeys()).bytes(), highestCost().nanos());
  }

  /** As {@link #estimatedCost}, if the deleted keys have to be read as well. */
  public ScanCost highestCost() {
    return costOf(keys());
  }

  /** Guesses what a scan of that many of the keys would cost. None, if that was never measured. */
  ScanCost costOf(long someKeys) {
    if (!hasMeasuredCost()) {
      return ScanCost.NONE;
    }
    // A short scan is mostly its start, which says nothing of the time for each byte.
    double nanosPerByte = (double) cost.nanos() / Math.max(cost.bytes(), addedBytes);
    ScanCost added = new ScanCost(addedBytes, (long) (addedBytes * nanosPerByte));
    return cost.plus(added).times((someKeys + 1.0) / (keys() + 1.0));
  }

  /** Counts a new key. Returns true if that has just filled the filter, or nearly. */
  boolean countAdd(byte[] key, long bytes) {
    addedBytes += bytes;
    long added = adds.incrementAndGet();
    if (added % AscendingKeys.SAMPLE == 0) {
      order.sample(key);
    }
    return scannedKeys + added - 1 == capacity || scannedKeys + added == nearlyFull();
  }

  /** Returns the new keys since the scan. */
  public long adds() {
    return adds.get();
  }

  /** Returns the keys in the filter, deleted ones included. */
  public long keys() {
    return scannedKeys + adds();
  }

  public long liveKeys() {
    return Math.max(0, keys() - deletes());
  }

  public long deletes() {
    return deleted.sum();
  }

  public long rangeDeletes() {
    return rangeDeletes;
  }

  public boolean hasFilter() {
    return bits != null;
  }

  public long filterBytes() {
    long bytes = bits == null ? 0 : bits.sizeInBytes();
    for (BlockedBloom full : fullFilters) {
      bytes += full.sizeInBytes();
    }
    return bytes;
  }

  public boolean isUnscanned() {
    return origin == Origin.UNSCANNED;
  }

  /** Returns whether a scan has counted the keys of exactly this range. */
  public boolean isCounted() {
    return origin == Origin.FITTED || origin == Origin.UNDERSIZED;
  }

  /** Returns whether keys arrive fast enough that the next filter should have room for more. */
  public boolean isGrowing() {
    return wasGrowing || (!isUnscanned() && adds() > Math.min(scannedKeys, liveKeys()) / 16);
  }

  boolean endsAtOrBefore(byte[] key) {
    return to != null && Arrays.compareUnsigned(to, key) <= 0;
  }

  /** Returns the false-positive rate that the filter should have with the keys that are in it. */
  public double expectedRate() {
    if (bits == null) {
      return 1;
    }
    double bitsPerKey = 8.0 * bits.sizeInBytes() / Math.max(1, keys() - keysInFullFilters);
    return Math.min(1, rateOfFullFilters + Sizing.rate(bitsPerKey, bits.probes()));
  }

  public SegmentInfo describe(boolean passingThrough, @Nullable PrefixShape shape) {
    SegmentInfo.State state;
    if (passingThrough) {
      state = SegmentInfo.State.SUSPENDED;
    } else if (bits != null) {
      state = log == null ? SegmentInfo.State.READY : SegmentInfo.State.REBUILDING;
    } else {
      state = isUnscanned() ? SegmentInfo.State.UNBUILT : SegmentInfo.State.OVER_BUDGET;
    }
    HexFormat hex = HexFormat.of();
    return new SegmentInfo(
        hex.formatHex(from),
        to == null ? null : hex.formatHex(to),
        liveKeys(),
        8 * filterBytes(),
        expectedRate(),
        stats.rate(),
        state,
        shape);
  }
}
