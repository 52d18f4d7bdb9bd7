package io.bloomgate.store;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a column family's options mean for the gate in front of it.
 *
 * @param whyUngated why every lookup must pass through, or null
 * @param cacheable false where RocksDB may change or drop a value without a write
 */
record Traits(
    Order order,
    @Nullable String whyUngated,
    boolean cacheable,
    boolean merges,
    boolean deletesRanges) {
  enum Order {
    ASCENDING,
    DESCENDING,
    /** Different bytes may be the same key. */
    CUSTOM
  }

  static Traits of(Map<String, String> options, boolean writtenByRocksDb) {
    Order order =
        switch (options.getOrDefault("comparator", Plugins.BYTEWISE)) {
          case Plugins.BYTEWISE -> Order.ASCENDING;
          case Plugins.REVERSE_BYTEWISE -> Order.DESCENDING;
          default -> Order.CUSTOM;
        };
    String whyUngated = null;
    if (writtenByRocksDb) {
      whyUngated = "RocksDB writes to it by itself";
    } else if (order == Order.CUSTOM) {
      whyUngated = "under its comparator, different bytes may be the same key";
    } else if (Plugins.isSet(options, "table_factory")) {
      whyUngated = "its table format cannot be scanned in order";
    } else if (Plugins.isSet(options, "compaction_filter")
        || Plugins.isSet(options, "compaction_filter_factory")) {
      // One that skips ahead can drop a tombstone and so bring back the key under it.
      whyUngated = "its compaction filter may change keys without a write";
    }
    boolean expires = "kCompactionStyleFIFO".equals(options.get("compaction_style"));
    return new Traits(
        order,
        whyUngated,
        whyUngated == null && !expires,
        Plugins.isSet(options, "merge_operator"),
        !Plugins.isSet(options, "table_factory"));
  }
}
