package io.bloomgate.internal.prefix;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.internal.Segments;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The segments of one shape of prefix, and the account that says whether they are worth keeping.
 *
 * <p>Each scan that they skip pays in the time that it saves. Each write, and each other scan,
 * takes out the time that the shape adds to it. Savings stop at the cost of building the filters
 * again, and a new shape starts with that much. So a shape is dropped once keeping it has cost as
 * much as bringing it back would.
 */
final class ShapeFilter {
  /** About what a shape adds to a write, its rebuilds included, and to a scan. */
  private static final long WRITE_NANOS = 200;

  private static final long PROBE_NANOS = 100;

  /** The time of an empty scan in RocksDB, for a shape that was loaded rather than learned. */
  static final long USUAL_SCAN_NANOS = 10_000;

  /** The writes and the scans of a backend so far. */
  record Load(long writes, long scans) {
    /** Returns what one shape adds to the work that has come since {@code earlier}. */
    long nanosSince(Load earlier) {
      return (writes - earlier.writes) * WRITE_NANOS + (scans - earlier.scans) * PROBE_NANOS;
    }
  }

  final PrefixShape shape;
  final Segments segments;
  private final long scanNanos;

  // Guarded by the lock of PrefixFilters.
  boolean declared;
  private long balance = Long.MAX_VALUE;
  private Load settledLoad;
  private long settledSkips;
  private long reviewedSkips;

  // Hints, which racing deletes may miscount.
  private long versionOfRatio = -1;
  private long keysPerPrefix;
  private long deletesUntilCounted;

  ShapeFilter(PrefixShape shape, Segments segments, long scanNanos, Load now) {
    this.shape = shape;
    this.segments = segments;
    this.scanNanos = scanNanos;
    this.settledLoad = now;
  }

  /** Returns the prefix of the first {@code length} bytes, which may be the same array, or null. */
  byte @Nullable [] prefixOf(byte[] key, int length) {
    int end = shape.prefixLength(key, length);
    if (end == 0) {
      return null;
    }
    return end == key.length ? key : Arrays.copyOf(key, end);
  }

  /** Starts to load what {@link #add} will need. The whole key is as good as any to route by. */
  void prefetch(byte[] key) {
    segments.prefetch(key, segments.hash(key, shape.prefixLength(key, key.length)));
  }

  void add(byte[] key, int valueBytes) {
    byte[] prefix = prefixOf(key, key.length);
    if (prefix != null) {
      segments.add(prefix, segments.hash(prefix), key.length - prefix.length + valueBytes);
    }
  }

  /**
   * Only a scan can tell whether a prefix has lost its last key. So where prefixes have n keys on
   * average, every n-th delete counts as that of a prefix.
   */
  void deleted(byte[] key, Segments keys) {
    if (versionOfRatio != segments.version()) {
      versionOfRatio = segments.version();
      keysPerPrefix = keys.estimatedKeys() / Math.max(1, segments.estimatedKeys());
      deletesUntilCounted = 0;
    }
    byte[] prefix = --deletesUntilCounted > 0 ? null : prefixOf(key, key.length);
    if (prefix != null) {
      deletesUntilCounted = keysPerPrefix;
      segments.deleted(prefix, segments.hash(prefix));
    }
  }

  /** Brings the account up to date, and returns whether the shape should be kept. */
  boolean settle(Load now, long buildNanos) {
    long skips = segments.stats().skipped();
    long earned = (skips - settledSkips) * scanNanos - now.nanosSince(settledLoad);
    balance = Math.min(buildNanos, Math.min(balance, buildNanos) + earned);
    settledSkips = skips;
    settledLoad = now;
    return declared || balance >= 0;
  }

  /** Returns the time that it has saved since the last call, or would have if it had been built. */
  long takeSavedNanos() {
    GateStats stats = segments.stats();
    long skips = stats.skipped() + stats.passedThrough() - reviewedSkips;
    reviewedSkips += skips;
    return skips * scanNanos;
  }
}
