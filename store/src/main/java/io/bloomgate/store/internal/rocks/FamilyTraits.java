package io.bloomgate.store.internal.rocks;

import java.util.Arrays;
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
 * @param sorted whether memtables and indexes are RocksDB's usual ones, which are always in order
 * @param prefixLength that of its fixed or capped prefix extractor, or 0 if it has neither
 * @param shortestKey RocksDB takes a key of fewer bytes than this, and then does not find it
 */
public record FamilyTraits(
    Order order,
    @Nullable String whyPassesThrough,
    boolean cacheable,
    MergeKind merge,
    boolean blockBased,
    boolean sorted,
    int prefixLength,
    int shortestKey) {
  private static final Pattern PREFIX =
      Pattern.compile("rocksdb\\.(Fixed|Capped)Prefix\\.(\\d{1,9})");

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
    boolean blockBased = !OptionValues.isSet(options, "table_factory");
    String memtable = OptionValues.id(options.getOrDefault("memtable_factory", "SkipListFactory"));
    Matcher prefix = PREFIX.matcher(OptionValues.id(options.getOrDefault("prefix_extractor", "")));
    return new FamilyTraits(
        order,
        whyPassesThrough,
        whyPassesThrough == null && !expires,
        MergeKind.of(options),
        blockBased,
        blockBased
            && memtable.equals("SkipListFactory")
            && !"kHashSearch".equals(options.get("index_type")),
        prefix.matches() ? Integer.parseInt(prefix.group(2)) : 0,
        shortestKey(options));
  }

  /**
   * Returns whether a scan of {@code from <= key < to} can use RocksDB's own prefix Bloom filters,
   * because all its keys have one prefix.
   *
   * <p>It uses them through {@code auto_prefix_mode}, in which RocksDB checks each seek against the
   * extractor that each file was written with, and ignores the filters when it goes backwards. That
   * check has one known fault. It takes the range from 01 FF to 02 00 for the single prefix 01 FF,
   * and so misses the short key 02. Under any extractor, this needs an end whose last byte is zero.
   */
  boolean prefixBloomServes(byte @Nullable [] from, byte @Nullable [] to) {
    if (prefixLength == 0 || !sorted || order != Order.ASCENDING || from == null || to == null) {
      return false;
    } else if (from.length < prefixLength || to.length < prefixLength || to[to.length - 1] == 0) {
      return false;
    }
    int last = prefixLength - 1;
    return Arrays.equals(from, 0, last, to, 0, last)
        && (to[last] == from[last]
            || (to.length == prefixLength && to[last] == (byte) (from[last] + 1)));
  }

  /**
   * Returns the length of the shortest key that RocksDB would find again. Its hash tables lose a
   * key that is shorter than a fixed-length prefix, although its filters allow for one.
   */
  public static int shortestKey(Map<String, String> options) {
    boolean hashesPrefixes =
        OptionValues.hasHashedMemtable(options)
            || "kHashSearch".equals(options.get("index_type"))
            || "PlainTable".equals(options.get("table_factory"));
    return hashesPrefixes ? fixedLength(options.getOrDefault("prefix_extractor", "")) : 0;
  }

  /** Returns 0 unless the prefix extractor has a fixed length. */
  static int fixedLength(String extractor) {
    Matcher prefix = PREFIX.matcher(OptionValues.id(extractor));
    return prefix.matches() && prefix.group(1).equals("Fixed")
        ? Integer.parseInt(prefix.group(2))
        : 0;
  }
}
