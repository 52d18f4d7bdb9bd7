package io.bloomgate;

/**
 * What a gate has done since it was opened, and what it holds now.
 *
 * <p>Each key looked up counts once, as skipped, found, a false positive or passed through. A
 * lookup that throws does not count. Scans are counted apart, in {@link #scans}. The rebuilds,
 * their time and the bytes are those of all filters, of keys and of prefixes.
 *
 * @param skipped lookups that a filter answered with "absent"
 * @param found lookups that a filter let through, of a key that was there
 * @param falsePositives lookups that a filter let through, of a key that was not there
 * @param passedThrough lookups that no filter judged, whatever their result
 * @param cacheHits the lookups, among those not skipped, that the cache answered
 * @param rebuilds scans that ended in a new filter
 * @param failedRebuilds scans that ended in an error
 * @param upkeepNanos CPU time spent on rebuilds, or 0 where the JVM cannot measure it
 * @param segments the number of segments now
 * @param filteredSegments the segments that have a filter now
 * @param keys an estimate of the keys in the segments that have been scanned
 * @param filterBytes the memory that the filters take now
 * @param scans the scans and the prefix filters of a store; {@link ScanStats#NONE} for other gates
 * @param diskBytes the size of a column family's tables and blob files now, without the WAL; 0 for
 *     other gates and after close
 * @param nativeBytes the memory of a column family's memtables and table readers now, without the
 *     block cache; 0 for other gates and after close
 */
public record GateStats(
    long skipped,
    long found,
    long falsePositives,
    long passedThrough,
    long cacheHits,
    long rebuilds,
    long failedRebuilds,
    long upkeepNanos,
    int segments,
    int filteredSegments,
    long keys,
    long filterBytes,
    ScanStats scans,
    long diskBytes,
    long nativeBytes) {

  /** Creates the statistics of a gate that has no disk or native memory of its own. */
  public GateStats(
      long skipped,
      long found,
      long falsePositives,
      long passedThrough,
      long cacheHits,
      long rebuilds,
      long failedRebuilds,
      long upkeepNanos,
      int segments,
      int filteredSegments,
      long keys,
      long filterBytes,
      ScanStats scans) {
    this(
        skipped,
        found,
        falsePositives,
        passedThrough,
        cacheHits,
        rebuilds,
        failedRebuilds,
        upkeepNanos,
        segments,
        filteredSegments,
        keys,
        filterBytes,
        scans,
        0,
        0);
  }

  /** Returns these statistics with that disk and native memory. */
  public GateStats withStorage(long diskBytes, long nativeBytes) {
    return new GateStats(
        skipped,
        found,
        falsePositives,
        passedThrough,
        cacheHits,
        rebuilds,
        failedRebuilds,
        upkeepNanos,
        segments,
        filteredSegments,
        keys,
        filterBytes,
        scans,
        diskBytes,
        nativeBytes);
  }

  /** Returns the number of keys looked up. */
  public long lookups() {
    return skipped + found + falsePositives + passedThrough;
  }

  /** Returns the number of lookups that neither a filter nor the cache answered. */
  public long backendLookups() {
    return lookups() - skipped - cacheHits;
  }

  /** Returns the false positives over the absent lookups that a filter judged, or 0 for none. */
  public double falsePositiveRate() {
    return falsePositives == 0 ? 0 : (double) falsePositives / (falsePositives + skipped);
  }

  /** Returns what was counted since {@code earlier}. Segments, keys and bytes stay as they are. */
  public GateStats minus(GateStats earlier) {
    return new GateStats(
        skipped - earlier.skipped,
        found - earlier.found,
        falsePositives - earlier.falsePositives,
        passedThrough - earlier.passedThrough,
        cacheHits - earlier.cacheHits,
        rebuilds - earlier.rebuilds,
        failedRebuilds - earlier.failedRebuilds,
        upkeepNanos - earlier.upkeepNanos,
        segments,
        filteredSegments,
        keys,
        filterBytes,
        scans.minus(earlier.scans),
        diskBytes,
        nativeBytes);
  }
}
