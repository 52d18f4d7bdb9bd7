package io.bloomgate.store.internal;

import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import io.bloomgate.store.internal.rocks.RocksFamily;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns a delete of {@code from <= key < to} into what RocksDB can do.
 *
 * <p>RocksDB's range delete needs two keys, of which it includes the first and excludes the second,
 * in the family's order. It checks them only after it has logged them, and if they are the wrong
 * way round it refuses all later writes.
 *
 * <p>That fits a closed range in an ascending family. For an open bound, or for the excluded end of
 * a family that is stored in reverse, there is no key to give. Then the outermost key that is in
 * the range stands in, whether it is stored or added by the same batch, and the end that RocksDB
 * excludes is deleted apart. No other write to the family may run between finding and deleting.
 */
public final class RangeDelete {
  /** An open bound, told from the empty key by its identity. */
  private static final byte[] OPEN = {};

  private RangeDelete() {}

  /** Prepares a range delete, where null is no bound. Keeps neither array. */
  public static KeyChange of(StoreFamily family, byte @Nullable [] from, byte @Nullable [] to) {
    family.backend().requireBlockBased("range deletes");
    byte[] lowest = family.order() == Order.ASCENDING ? new byte[0] : OPEN;
    return range(family, from == null ? lowest : from.clone(), to == null ? OPEN : to.clone());
  }

  /** Returns the same range in another family of the same order. */
  static KeyChange in(StoreFamily family, KeyChange range) {
    return range(family, range.key(), range.value());
  }

  private static KeyChange range(StoreFamily family, byte[] from, byte[] to) {
    return new KeyChange(family, Kind.DELETE_RANGE, from, 0, to);
  }

  /** Returns whether the family's other writers must wait from {@link #resolve} to the write. */
  static boolean readsKeys(KeyChange range) {
    return range.key() == OPEN
        || range.value() == OPEN
        || range.family().order() == Order.DESCENDING;
  }

  /**
   * Adds what RocksDB must write to the batch's {@code records} so far. Returns the range with no
   * open bound, or null if it is known to hold no key.
   */
  static @Nullable KeyChange resolve(KeyChange range, List<KeyChange> records) {
    StoreFamily family = range.family();
    if (!readsKeys(range)) {
      if (!family.backend().isBelow(range.key(), range.value())) {
        return null;
      }
      records.add(range);
      return range;
    }
    byte[] from = range.key() == OPEN ? null : range.key();
    byte[] to = range.value() == OPEN ? null : range.value();
    byte[] high = outermostKey(family, from, to, records, false);
    byte[] low =
        from != null || high == null ? from : outermostKey(family, null, to, records, true);
    if (low == null || high == null) {
      return null;
    }
    boolean reversed = family.order() == Order.DESCENDING;
    if (family.backend().isBelow(low, high)) {
      records.add(reversed ? range(family, high, low) : range(family, low, high));
    }
    records.add(family.change(Kind.DELETE, reversed ? low : high, KeyChange.NO_VALUE));
    return range(family, low, to != null ? to : Arrays.copyOf(high, high.length + 1));
  }

  private static byte @Nullable [] outermostKey(
      StoreFamily family,
      byte @Nullable [] from,
      byte @Nullable [] to,
      List<KeyChange> earlier,
      boolean lowest) {
    RocksFamily backend = family.backend();
    byte[] found = backend.outermostKey(from, to, lowest);
    for (KeyChange change : earlier) {
      byte[] key = change.key();
      if (change.family() == family
          && change.addsKey()
          && (found == null || (lowest ? backend.isBelow(key, found) : backend.isBelow(found, key)))
          && (from == null || !backend.isBelow(key, from))
          && (to == null || backend.isBelow(key, to))) {
        found = key;
      }
    }
    return found;
  }
}
