package io.bloomgate.internal.generation;

import io.bloomgate.GateStats;
import io.bloomgate.ScanStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.LookupCounters;
import io.bloomgate.internal.segment.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a backend, each behind {@link Segments} of its own. A lookup asks them from the
 * newest to the oldest, and counts once, however many it asks. Thread-safe.
 *
 * @param <P> one part of the backend
 */
public final class Generations<P extends Generations.Part> {
  /**
   * The rate for each part's filters, so that the few that a lookup asks stay under 1% together.
   */
  public static final double RATE = 0.002;

  /** A part is sized in advance and dropped whole, so there is no need to split it. */
  public static final long SEGMENT_KEYS = 1L << 28;

  /** Room for the next generation to have some more keys than the last. */
  private static final double ROOM = 1.25;

  /** A part of the backend. */
  public interface Part {
    Segments segments();
  }

  /** How one lookup reads the parts. */
  public interface Reader<P> {

    /**
     * Returns what the part has for a key that its filter has let through, or null, and reports
     * that to the part's segments.
     */
    byte @Nullable [] read(P part, byte[] key, long hash, Probe probe);

    /** Returns whether what the newest part with the key has for it counts as there. */
    boolean isLive(byte[] stored);
  }

  private final LookupCounters counters = new LookupCounters();
  private volatile List<P> newestFirst = List.of();

  // The counts of the parts that have been removed. Guarded by this.
  private long removedCacheHits;
  private long removedRebuilds;
  private long removedFailures;
  private long removedUpkeepNanos;

  /** Returns the parts as they are now, the newest first. */
  public List<P> parts() {
    return newestFirst;
  }

  /** Adds a part that is newer than all others. Call before it is written to. */
  public void add(P part) {
    add(0, part);
  }

  /** Adds a part behind that many newer ones, for a backend that is also written in the past. */
  public synchronized void add(int newerParts, P part) {
    List<P> more = new ArrayList<>(newestFirst);
    more.add(newerParts, part);
    newestFirst = List.copyOf(more);
  }

  /** Takes the oldest part out of later lookups, and returns it. Its segments stay open. */
  public synchronized P removeOldest() {
    P oldest = newestFirst.get(newestFirst.size() - 1);
    newestFirst = List.copyOf(newestFirst.subList(0, newestFirst.size() - 1));
    GateStats last = oldest.segments().stats();
    removedCacheHits += last.cacheHits();
    removedRebuilds += last.rebuilds();
    removedFailures += last.failedRebuilds();
    removedUpkeepNanos += last.upkeepNanos();
    return oldest;
  }

  /** Sizes the filter of the newest part by the others. Call just before its first write. */
  public void presizeNewest() {
    List<P> parts = newestFirst;
    parts.get(0).segments().presize(keysAfter(parts.subList(1, parts.size())));
  }

  /**
   * Returns the keys to size a part for that follows these: some more than the largest has, so that
   * under a steady load it is never rebuilt.
   */
  public static long keysAfter(List<? extends Part> older) {
    long keys = older.stream().mapToLong(part -> part.segments().estimatedKeys()).max().orElse(0);
    return (long) (keys * ROOM);
  }

  /**
   * Returns whether the filters of all these parts lack the key, and if so counts a skipped lookup.
   * Takes no lock and allocates nothing.
   *
   * @param versions gives what to ask each part's filter with; see {@link Segments#probe}
   */
  public boolean skips(List<P> parts, byte[] key, ToLongFunction<P> versions) {
    int count = parts.size();
    long seed = count == 0 ? 0 : parts.get(0).segments().seed();
    long hash = count == 0 ? 0 : parts.get(0).segments().hash(key);
    // Parts nearly always share their seed, and then their cache misses overlap.
    for (int i = 0; i < count; i++) {
      parts.get(i).segments().prefetch(key, hash);
    }
    for (int i = 0; i < count; i++) {
      P part = parts.get(i);
      Segments segments = part.segments();
      long own = segments.seed() == seed ? hash : segments.hash(key);
      if (segments.probe(key, own, versions.applyAsLong(part)) != Probe.ABSENT) {
        return false;
      }
    }
    counters.increment(LookupCounters.SKIPPED);
    return true;
  }

  /** Returns what the first part that has the key has for it, if that is live, and counts that. */
  public byte @Nullable [] find(
      List<P> parts, byte[] key, ToLongFunction<P> versions, Reader<P> reader) {
    boolean asked = false;
    boolean judged = true;
    for (int i = 0; i < parts.size(); i++) {
      P part = parts.get(i);
      Segments segments = part.segments();
      long hash = segments.hash(key);
      Probe probe = segments.probe(key, hash, versions.applyAsLong(part));
      if (probe != Probe.ABSENT) {
        asked = true;
        judged &= probe.segment().hasFilter();
        byte[] stored = reader.read(part, key, hash, probe);
        if (stored != null) {
          boolean live = reader.isLive(stored);
          count(true, judged, live);
          return live ? stored : null;
        }
      }
    }
    count(asked, judged, false);
    return null;
  }

  /**
   * Counts one lookup.
   *
   * @param asked whether any part was read
   * @param judged whether each of those had a filter
   */
  public void count(boolean asked, boolean judged, boolean found) {
    int outcome = found ? LookupCounters.FOUND : LookupCounters.FALSE_POSITIVES;
    counters.increment(
        !asked ? LookupCounters.SKIPPED : judged ? outcome : LookupCounters.PASSED_THROUGH);
  }

  /** A key that several parts hold is among the keys once for each. */
  public synchronized GateStats stats(ScanStats scans) {
    List<GateStats> each = newestFirst.stream().map(part -> part.segments().stats()).toList();
    ToLongFunction<ToLongFunction<GateStats>> sum = count -> each.stream().mapToLong(count).sum();

    long found = counters.sum(LookupCounters.FOUND);
    long falsePositives = counters.sum(LookupCounters.FALSE_POSITIVES);
    long passedThrough = counters.sum(LookupCounters.PASSED_THROUGH);
    return new GateStats(
        counters.sum(LookupCounters.SKIPPED),
        found,
        falsePositives,
        passedThrough,
        // Once in a while, one lookup has a hit in two parts.
        Math.min(
            removedCacheHits + sum.applyAsLong(GateStats::cacheHits),
            found + falsePositives + passedThrough),
        removedRebuilds + sum.applyAsLong(GateStats::rebuilds),
        removedFailures + sum.applyAsLong(GateStats::failedRebuilds),
        removedUpkeepNanos + sum.applyAsLong(GateStats::upkeepNanos),
        (int) sum.applyAsLong(GateStats::segments),
        (int) sum.applyAsLong(GateStats::filteredSegments),
        sum.applyAsLong(GateStats::keys),
        sum.applyAsLong(GateStats::filterBytes),
        scans);
  }

  /** Lists the segments of each part, the newest part first. */
  public List<SegmentInfo> describe() {
    return newestFirst.stream().flatMap(part -> part.segments().describe(null).stream()).toList();
  }
}
