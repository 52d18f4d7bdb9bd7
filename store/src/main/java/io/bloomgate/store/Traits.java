package io.bloomgate.store;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a column family's options mean for the gate in front of it.
 *
 * @param whyUngated why every lookup must pass through, or null
 * @param cacheable false where RocksDB may change or drop a value without a write
 * @param blockBased false for a table format that has no range deletes and takes no files
 * @param shortestKey RocksDB takes a key of fewer bytes than this, and then does not find it
 */
record Traits(
    Order order,
    @Nullable String whyUngated,
    boolean cacheable,
    MergeKind merge,
    boolean blockBased,
    int shortestKey) {
  private static final Pattern FIXED_PREFIX = Pattern.compile("rocksdb\\.FixedPrefix\\.(\\d{1,9})");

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
        MergeKind.of(options),
        !Plugins.isSet(options, "table_factory"),
        shortestKey(options));
  }

  /** RocksDB's filters allow for a key that has no prefix, but its hash tables do not. */
  static int shortestKey(Map<String, String> options) {
    boolean hashesPrefixes =
        Plugins.id(options.getOrDefault("memtable_factory", "")).startsWith("Hash")
            || "kHashSearch".equals(options.get("index_type"))
            || "PlainTable".equals(options.get("table_factory"));
    return hashesPrefixes ? fixedLength(options.getOrDefault("prefix_extractor", "")) : 0;
  }

  /** Returns 0 unless the prefix extractor has a fixed length. */
  static int fixedLength(String extractor) {
    Matcher fixed = FIXED_PREFIX.matcher(Plugins.id(extractor));
    return fixed.matches() ? Integer.parseInt(fixed.group(1)) : 0;
  }
}
