package io.bloomgate.store.internal.rocks;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a column family's options mean for the gate in front of it.
 *
 * @param whyPassesThrough why every lookup must pass through, or null
 * @param cacheable false where RocksDB may change or drop a value without a write
 * @param blockBased false for a table format that has no range deletes and takes no files
 * @param shortestKey RocksDB takes a key of fewer bytes than this, and then does not find it
 */
public record FamilyTraits(
    Order order,
    @Nullable String whyPassesThrough,
    boolean cacheable,
    MergeKind merge,
    boolean blockBased,
    int shortestKey) {
  private static final Pattern FIXED_PREFIX = Pattern.compile("rocksdb\\.FixedPrefix\\.(\\d{1,9})");

  public enum Order {
    ASCENDING,
    DESCENDING,
    /** Different bytes may be the same key. */
    CUSTOM
  }

  public static FamilyTraits of(Map<String, String> options, boolean writtenByRocksDb) {
    Order order =
        switch (options.getOrDefault("comparator", OptionValues.BYTEWISE)) {
          case OptionValues.BYTEWISE -> Order.ASCENDING;
          case OptionValues.REVERSE_BYTEWISE -> Order.DESCENDING;
          default -> Order.CUSTOM;
        };
    String whyPassesThrough = null;
    if (writtenByRocksDb) {
      whyPassesThrough = "RocksDB writes to it by itself";
    } else if (order == Order.CUSTOM) {
      whyPassesThrough = "under its comparator, different bytes may be the same key";
    } else if (OptionValues.isSet(options, "table_factory")) {
      whyPassesThrough = "its table format cannot be scanned in order";
    } else if (OptionValues.isSet(options, "compaction_filter")
        || OptionValues.isSet(options, "compaction_filter_factory")) {
      // A compaction filter that skips ahead can drop a tombstone, and so bring back the key under
      // it.
      whyPassesThrough = "its compaction filter may change keys without a write";
    }
    boolean expires = "kCompactionStyleFIFO".equals(options.get("compaction_style"));
    return new FamilyTraits(
        order,
        whyPassesThrough,
        whyPassesThrough == null && !expires,
        MergeKind.of(options),
        !OptionValues.isSet(options, "table_factory"),
        shortestKey(options));
  }

  /**
   * Returns the length of the shortest key that RocksDB would find again. Its hash tables lose a
   * key that is shorter than a fixed-length prefix, although its filters allow for one.
   */
  public static int shortestKey(Map<String, String> options) {
    boolean hashesPrefixes =
        OptionValues.id(options.getOrDefault("memtable_factory", "")).startsWith("Hash")
            || "kHashSearch".equals(options.get("index_type"))
            || "PlainTable".equals(options.get("table_factory"));
    return hashesPrefixes ? fixedLength(options.getOrDefault("prefix_extractor", "")) : 0;
  }

  /** Returns 0 unless the prefix extractor has a fixed length. */
  static int fixedLength(String extractor) {
    Matcher fixed = FIXED_PREFIX.matcher(OptionValues.id(extractor));
    return fixed.matches() ? Integer.parseInt(fixed.group(1)) : 0;
  }
}
