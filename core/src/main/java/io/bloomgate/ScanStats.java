package io.bloomgate;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the scans of a store's column family have done since it was opened, and the prefix filters
 * that it has now. Each scan counts once, as skipped or as opened.
 *
 * @param skipped scans that a prefix filter answered with "empty"
 * @param opened scans that reached RocksDB
 * @param empty the opened scans that turned out to have no entry in their range
 * @param shapes each shape that has filters, the oldest first, with the statistics of those filters
 *     since they were added or loaded. In these a lookup is a scan, and a key is a prefix.
 */
public record ScanStats(long skipped, long opened, long empty, Map<PrefixShape, GateStats> shapes) {
  /** The statistics of a gate that has no scans. */
  public static final ScanStats NONE = new ScanStats(0, 0, 0, Map.of());

  public ScanStats {
    shapes = Collections.unmodifiableMap(new LinkedHashMap<>(shapes));
  }

  /** Returns what was counted since {@code earlier}, for the shapes that there are now. */
  public ScanStats minus(ScanStats earlier) {
    Map<PrefixShape, GateStats> since = new LinkedHashMap<>(shapes);
    since.replaceAll(
        (shape, now) -> {
          GateStats before = earlier.shapes.get(shape);
          // A shape that was dropped and added again has counted from zero.
          return before == null || before.lookups() > now.lookups() ? now : now.minus(before);
        });
    return new ScanStats(
        skipped - earlier.skipped, opened - earlier.opened, empty - earlier.empty, since);
  }
}
