package io.bloomgate.store.internal;

import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import io.bloomgate.store.internal.rocks.RocksFamily;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Cuts the range deletes of a batch so that they do not overlap. RocksDB takes memory by the square
 * of the number of those that do, and no flush can come between them.
 *
 * <p>No reader sees a batch half done, so a range need not delete what a later one will.
 */
final class OverlappingRanges {
  private final StoreFamily family;

  /** RocksDB's order, which the bounds of a record are in. */
  private final Comparator<byte[]> order;

  /** What the later ranges delete: the ends of ranges that do not touch, by their starts. */
  private final NavigableMap<byte[], byte[]> later;

  private OverlappingRanges(StoreFamily family) {
    RocksFamily backend = family.backend();
    Comparator<byte[]> rising =
        (a, b) -> backend.isBelow(a, b) ? -1 : backend.isBelow(b, a) ? 1 : 0;
    this.family = family;
    this.order = family.order() == Order.DESCENDING ? rising.reversed() : rising;
    this.later = new TreeMap<>(order);
  }

  /** Returns records with the same effect, and at most twice as many ranges. */
  static List<KeyChange> cut(List<KeyChange> records) {
    if (records.size() < 2) {
      return records;
    }
    Map<StoreFamily, OverlappingRanges> families = new HashMap<>();
    List<KeyChange> result = new ArrayList<>(records.size());
    for (int i = records.size() - 1; i >= 0; i--) {
      KeyChange record = records.get(i);
      if (record.isRange()) {
        families
            .computeIfAbsent(record.family(), OverlappingRanges::new)
            .addUncovered(record.key(), record.value(), result);
      } else {
        result.add(record);
      }
    }
    Collections.reverse(result);
    return result;
  }

  private void addUncovered(byte[] from, byte[] to, List<KeyChange> into) {
    Map.Entry<byte[], byte[]> below = later.floorEntry(from);
    byte[] start =
        below != null && order.compare(below.getValue(), from) >= 0 ? below.getKey() : from;
    Map<byte[], byte[]> touched = later.subMap(start, true, to, true);
    byte[] end = start;
    for (Map.Entry<byte[], byte[]> covered : touched.entrySet()) {
      addUnlessEmpty(end, covered.getKey(), into);
      end = covered.getValue();
    }
    addUnlessEmpty(end, to, into);
    touched.clear();
    later.put(start, order.compare(end, to) < 0 ? to : end);
  }

  private void addUnlessEmpty(byte[] from, byte[] to, List<KeyChange> into) {
    if (order.compare(from, to) < 0) {
      into.add(new KeyChange(family, Kind.DELETE_RANGE, from, 0, to));
    }
  }
}
