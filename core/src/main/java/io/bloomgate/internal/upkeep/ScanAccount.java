package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.LiveTable;
import io.bloomgate.internal.segment.LookupCounters;
import io.bloomgate.internal.segment.ScanCost;

/**
 * What one gate may spend on scans, in bytes and in time. Only the gate's upkeep task uses it,
 * apart from the time of a lookup.
 *
 * <table>
 *   <caption>What pays for scans</caption>
 *   <tr><th><th>bytes<th>time
 *   <tr><td>a write<td>three times its own<td>about as long as it takes itself
 *   <tr><td>a skipped lookup<td>what a scan reads in that time<td>half of what it saves
 *   <tr><td>waiting<td>none<td>a fiftieth
 * </table>
 *
 * <p>The bytes of a scan must be there before it starts. Its time is hard to foresee, so that is
 * paid afterwards, and no scan starts while the account is in debt.
 *
 * <p>A segment that lets every lookup through has no skips to pay with. So the lookups that it has
 * wasted stand surety for its scan, but are never paid in. If the scan was worth it, the skips that
 * follow repay the debt. If not, the debt grows, and the next scan needs that much more surety.
 */
final class ScanAccount {
  private static final int BYTES_READ_FOR_ONE_WRITTEN = 3;

  /** A write takes the time of a lookup, and this much for each byte. */
  private static final double WRITE_NANOS_PER_BYTE = 10;

  private static final double SHARE_OF_SKIPS = 0.5;

  /** Waiting this many times as long as a scan takes pays for its time. */
  static final int WAIT_FACTOR = 50;

  /** The opening balance, so that a small gate need not save up for what costs next to nothing. */
  static final ScanCost OPENING = new ScanCost(4 << 20, 1_000_000_000);

  /** The time of an absent lookup in RocksDB, and the least that any backend is credited with. */
  private static final long LOCAL_LOOKUP_NANOS = 2000;

  /** The same in a database on this machine, which stands until a gate has timed its own. */
  private static final long REMOTE_LOOKUP_NANOS = 20_000;

  private final LiveTable live;
  private final LookupCounters counters;
  private volatile long lookupNanos;
  private double bytes = (double) OPENING.bytes();
  private double nanos = (double) OPENING.nanos();

  /** The latest scans together, with each earlier one counting for less. */
  private ScanCost recentScans = new ScanCost(100, 1000);

  // The counts as of the last update.
  private long adds;
  private long bytesWritten;
  private long skipped;
  private long updatedNanos;

  ScanAccount(LiveTable live, LookupCounters counters, boolean local, long nowNanos) {
    this.live = live;
    this.counters = counters;
    this.lookupNanos = local ? LOCAL_LOOKUP_NANOS : REMOTE_LOOKUP_NANOS;
    this.updatedNanos = nowNanos;
  }

  long lookupNanos() {
    return lookupNanos;
  }

  /**
   * Takes note of a timed lookup. One slow one, such as the first, moves the figure only a little.
   */
  synchronized void lookupTook(long sampleNanos) {
    long old = lookupNanos;
    lookupNanos = Math.max(LOCAL_LOOKUP_NANOS, old + (Math.min(sampleNanos, 2 * old) - old) / 4);
  }

  /**
   * Pays in what has happened since the last call. Savings stop at two scans of the whole gate, so
   * that a busy week cannot pay for an hour of scanning.
   */
  void update(long nowNanos, ScanCost wholeGate) {
    long newAdds = live.adds() - adds;
    long newBytes = live.bytesWritten() - bytesWritten;
    long newSkips = counters.sum(LookupCounters.SKIPPED) - skipped;
    adds += newAdds;
    bytesWritten += newBytes;
    skipped += newSkips;
    double saved = SHARE_OF_SKIPS * newSkips * lookupNanos;
    double earnedBytes = BYTES_READ_FOR_ONE_WRITTEN * (double) newBytes + bytesScannedIn(saved);
    double earnedNanos =
        writeNanos((double) newAdds, (double) newBytes)
            + saved
            + (double) (nowNanos - updatedNanos) / WAIT_FACTOR;
    updatedNanos = nowNanos;
    ScanCost most = wholeGate.times(2).plus(OPENING);
    bytes = Math.max(bytes, Math.min(bytes + earnedBytes, (double) most.bytes()));
    nanos = Math.max(nanos, Math.min(nanos + earnedNanos, (double) most.nanos()));
  }

  private double writeNanos(double writes, double writtenBytes) {
    return writes * lookupNanos + writtenBytes * WRITE_NANOS_PER_BYTE;
  }

  private double bytesScannedIn(double someNanos) {
    return someNanos * recentScans.bytes() / Math.max(1, recentScans.nanos());
  }

  /**
   * Returns how long until a scan of that many bytes may start if nothing else happens: 0 for now,
   * or {@link RebuildPlanner#NEVER}.
   */
  long delayNanos(long scanBytes, long wastedLookups) {
    double surety = SHARE_OF_SKIPS * wastedLookups * lookupNanos;
    if (scanBytes > 0 && bytes + bytesScannedIn(surety) < scanBytes) {
      return RebuildPlanner.NEVER;
    }
    return (long) Math.ceil(Math.max(0, -(nanos + surety)) * WAIT_FACTOR);
  }

  /** Returns whether the wasted lookups have by themselves cost much more than the scan will. */
  boolean isOutweighed(ScanCost scan, long wastedLookups) {
    return SHARE_OF_SKIPS * wastedLookups * lookupNanos >= scan.nanos();
  }

  /** Takes note of a scan's speed, whoever pays for it. */
  void measured(ScanCost scan) {
    recentScans = recentScans.times(0.5).plus(scan);
  }

  void charge(ScanCost scan) {
    bytes -= scan.bytes();
    nanos -= scan.nanos();
  }

  /** Returns the bytes that the account would owe after paying for the scan. */
  double shortfall(ScanCost scan) {
    return Math.max(0, scan.bytes() - bytes);
  }

  /** Returns how many writes of the usual size it takes to pay for the bytes of a scan. */
  double writesForBytes(double scanBytes) {
    return scanBytes / (BYTES_READ_FOR_ONE_WRITTEN * bytesPerWrite());
  }

  /** As {@link #writesForBytes}, for its time. */
  double writesForTime(ScanCost scan) {
    return scan.nanos() / writeNanos(1, bytesPerWrite());
  }

  private double bytesPerWrite() {
    return Math.max(ScanCost.ENTRY_BYTES, (double) bytesWritten / Math.max(1, adds));
  }
}
