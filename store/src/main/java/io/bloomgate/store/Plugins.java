package io.bloomgate.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * The options whose values are code, which an OPTIONS file only names. Opening without one can lose
 * data, and always overwrites the setting, so each must be shown to be there first.
 */
final class Plugins {
  static final String BYTEWISE = "leveldb.BytewiseComparator";
  static final String REVERSE_BYTEWISE = "rocksdb.ReverseBytewiseComparator";

  static final String BLOCK_BASED = "BlockBasedTable";

  /** Those that decide what the stored bytes mean. Another one will not do, even for reading. */
  private static final Set<String> DECISIVE = Set.of("comparator", "merge_operator");

  static final List<String> NAMES =
      List.of(
          "comparator",
          "merge_operator",
          "compaction_filter",
          "compaction_filter_factory",
          "compression_manager",
          "filter_policy",
          "flush_block_policy_factory",
          "memtable_factory",
          "memtable_insert_with_hint_prefix_extractor",
          "prefix_extractor",
          "sst_partitioner_factory",
          "table_factory",
          "table_properties_collectors",
          "user_defined_index_factory");

  private static final Pattern PLAIN =
      Pattern.compile(
          "|nullptr|\\{}|BlockBasedTable|SkipListFactory|FlushBlockBySizePolicyFactory"
              + "|(bloom|ribbon)filter:.*|"
              + Pattern.quote(BYTEWISE));
  private static final Pattern ID = Pattern.compile("\\{*id=([^;}]*).*", Pattern.DOTALL);

  private Plugins() {}

  /** Returns whether the option is something other than RocksDB's default or a built-in filter. */
  static boolean isSet(Map<String, String> options, String name) {
    return !PLAIN.matcher(options.getOrDefault(name, "")).matches();
  }

  static boolean anySet(Map<String, String> options) {
    return NAMES.stream().anyMatch(name -> isSet(options, name));
  }

  /** Returns whether block-based tables get no filters. Other formats have no such option. */
  static boolean lacksFilters(Map<String, String> options) {
    return !isSet(options, "table_factory")
        && options.getOrDefault("filter_policy", "nullptr").equals("nullptr");
  }

  static String id(String value) {
    Matcher id = ID.matcher(value);
    return id.matches() ? id.group(1) : value;
  }

  /** Refuses the kinds of database that only look like a plain one. */
  static void refuseDisguised(String family, Map<String, String> stored) {
    if (id(stored.getOrDefault("compaction_filter_factory", "")).startsWith("Ttl")
        || id(stored.getOrDefault("compaction_filter", "")).startsWith("Ttl")) {
      throw StoreException.refused(
          family + " belongs to a TtlDB, whose values end in a timestamp that a put would omit");
    }
    if (stored.getOrDefault("comparator", "").endsWith(".u64ts")) {
      throw StoreException.refused(family + " has user-defined timestamps, which are unsupported");
    }
  }

  /**
   * Returns the options as RocksDB would store them. Java cannot read a plug-in back from an
   * options object, so this opens an empty database elsewhere and reads its OPTIONS file.
   */
  static Map<String, String> tryOut(ColumnFamilyOptions options)
      throws IOException, RocksDBException {
    StoredOptions written = store(options);
    Map<String, String> result = written.family(RocksDB.DEFAULT_COLUMN_FAMILY);
    result.putAll(written.table(RocksDB.DEFAULT_COLUMN_FAMILY));
    return result;
  }

  /** Returns every option that this version of RocksDB stores. */
  static StoredOptions defaults() throws IOException, RocksDBException {
    try (ColumnFamilyOptions options = new ColumnFamilyOptions()) {
      return store(options);
    }
  }

  private static StoredOptions store(ColumnFamilyOptions options)
      throws IOException, RocksDBException {
    Path scratch = Directory.createTemporary();
    try (DBOptions plain = new DBOptions();
        ColumnFamilyOptions copy = new ColumnFamilyOptions(options).setCfPaths(List.of());
        Options trial = new Options(plain, copy)) {
      trial.setCreateIfMissing(true).setAllowConcurrentMemtableWrite(false).setAllowMmapReads(true);
      RocksDB.open(trial, Directory.nativeName(scratch)).closeE();
      return Objects.requireNonNull(StoredOptions.read(scratch));
    } finally {
      Directory.delete(scratch);
    }
  }

  /**
   * Refuses to open with {@code actual} options if they lack a plug-in of the stored ones.
   *
   * @param idsOnly whether the options were stored by a version that left out a plug-in's settings
   */
  static void requireKept(
      String family,
      Map<String, String> stored,
      Map<String, String> actual,
      boolean readOnly,
      boolean idsOnly) {
    for (String name : NAMES) {
      // The default order is as binding as any other.
      boolean binding = name.equals("comparator") ? stored.containsKey(name) : isSet(stored, name);
      if (!binding || (readOnly && !DECISIVE.contains(name))) {
        continue;
      }
      String wanted = stored.getOrDefault(name, "");
      String got = actual.getOrDefault(name, "");
      String remedy = name.equals("merge_operator") ? "mergeOperator(...)" : "familyOptions(...)";
      if (isSet(stored, name) && !isSet(actual, name)) {
        throw StoreException.refused(
            String.format(
                "%s uses the %s %s, which cannot be restored from its stored options; supply it"
                    + " with the builder's %s",
                family, name.replace('_', ' '), wanted, remedy));
      }
      if (DECISIVE.contains(name) && !wanted.equals(got) && !(idsOnly && wanted.equals(id(got)))) {
        throw StoreException.refused(
            String.format(
                "%s was written with the %s %s, not %s; supply the same one with the builder's %s",
                family, name.replace('_', ' '), wanted, got, remedy));
      }
    }
  }
}
