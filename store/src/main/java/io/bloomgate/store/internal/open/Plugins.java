package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.rocks.OptionValues;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
  static final String BLOCK_BASED = "BlockBasedTable";

  /** The plug-ins that decide what the stored bytes mean. No other will do, even for reading. */
  private static final Set<String> NEEDED_TO_READ = Set.of("comparator", "merge_operator");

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

  private Plugins() {}

  static boolean anySet(Map<String, String> options) {
    return NAMES.stream().anyMatch(name -> OptionValues.isSet(options, name));
  }

  /** Returns whether block-based tables get no filters. Other formats have no such option. */
  static boolean lacksFilters(Map<String, String> options) {
    return !OptionValues.isSet(options, "table_factory")
        && options.getOrDefault("filter_policy", "nullptr").equals("nullptr");
  }

  /**
   * Refuses the two kinds of database that open like a plain one, but keep timestamps in their
   * data.
   */
  static void refuseTimestamped(String family, Map<String, String> stored) {
    if (OptionValues.id(stored.getOrDefault("compaction_filter_factory", "")).startsWith("Ttl")
        || OptionValues.id(stored.getOrDefault("compaction_filter", "")).startsWith("Ttl")) {
      throw StoreErrors.refused(
          family + " belongs to a TtlDB, whose values end in a timestamp that a put would omit");
    }
    if (stored.getOrDefault("comparator", "").endsWith(".u64ts")) {
      throw StoreErrors.refused(family + " has user-defined timestamps, which are unsupported");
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
    Path scratch = DatabaseFiles.createTemporary();
    try (DBOptions plain = new DBOptions();
        ColumnFamilyOptions copy = new ColumnFamilyOptions(options).setCfPaths(List.of());
        Options trial = new Options(plain, copy)) {
      trial.setCreateIfMissing(true).setAllowConcurrentMemtableWrite(false).setAllowMmapReads(true);
      RocksDB.open(trial, DatabaseFiles.nativeName(scratch)).closeE();
      return Objects.requireNonNull(StoredOptions.read(scratch));
    } finally {
      DatabaseFiles.delete(scratch);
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
      // A stored comparator must be kept even if it is the default, as the files are sorted by it.
      boolean binding =
          name.equals("comparator") ? stored.containsKey(name) : OptionValues.isSet(stored, name);
      if (!binding || (readOnly && !NEEDED_TO_READ.contains(name))) {
        continue;
      }
      String wanted = stored.getOrDefault(name, "");
      String got = actual.getOrDefault(name, "");
      String remedy = name.equals("merge_operator") ? "mergeOperator(...)" : "familyOptions(...)";
      if (OptionValues.isSet(stored, name) && !OptionValues.isSet(actual, name)) {
        throw StoreErrors.refused(
            String.format(
                "%s uses the %s %s, which cannot be restored from its stored options; supply it"
                    + " with the builder's %s",
                family, name.replace('_', ' '), wanted, remedy));
      }
      if (NEEDED_TO_READ.contains(name)
          && !wanted.equals(got)
          && !(idsOnly && wanted.equals(OptionValues.id(got)))) {
        throw StoreErrors.refused(
            String.format(
                "%s was written with the %s %s, not %s; supply the same one with the builder's %s",
                family, name.replace('_', ' '), wanted, got, remedy));
      }
    }
  }
}
