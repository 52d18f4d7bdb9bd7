package io.bloomgate.store;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.WALRecoveryMode;

/**
 * The native options of one database: the stored ones, or else Bloomgate's defaults, and on top of
 * those the user's. Nothing here changes the directory.
 */
final class RocksOptions implements AutoCloseable {
  /** The size of the block cache that RocksDB makes when it is given none. */
  static final long DEFAULT_BLOCK_CACHE_BYTES = 32L << 20;

  private static final Map<String, String> MEMTABLE_BLOOM =
      Map.of(
          "memtable_prefix_bloom_size_ratio", "0.02",
          "memtable_whole_key_filtering", "true");
  private static final String BLOOM = "bloomfilter:10:false";
  private static final String STATISTICS_FAMILY = "___rocksdb_stats_history___";
  private static final Pattern STRING_APPEND =
      Pattern.compile("\\{id=StringAppendOperator;delimiter=(.*);}", Pattern.DOTALL);

  /** One column family's options, and what they mean. */
  record ForFamily(ColumnFamilyOptions options, Traits traits) {}

  private final Settings settings;
  private final Path directory;
  private final boolean exists;
  private final @Nullable StoredOptions stored;
  final Formats formats;
  private final OptionParser parser;
  private final List<RocksObject> owned = new ArrayList<>();

  RocksOptions(Settings settings, Path directory) throws IOException {
    this.settings = settings;
    this.directory = directory;
    this.exists = Directory.holdsDatabase(directory);
    this.stored = exists ? StoredOptions.read(directory) : null;
    this.formats = new Formats(settings, directory, stored);
    RocksDB.Version ours = RocksDB.rocksdbVersion();
    this.parser =
        new OptionParser(
            stored != null && stored.compareVersionTo(ours.getMajor(), ours.getMinor()) > 0);
  }

  DBOptions forDatabase() throws IOException, RocksDBException {
    return forDatabase(settings.readOnly());
  }

  private DBOptions forDatabase(boolean readOnly) throws IOException, RocksDBException {
    Map<String, String> text = stored == null ? new LinkedHashMap<>() : stored.database();
    for (String name : List.of("wal_filter", "file_checksum_gen_factory")) {
      if (Plugins.isSet(text, name)
          && !Plugins.id(text.getOrDefault(name, "")).equals("FileChecksumGenCrc32cFactory")) {
        throw StoreException.refused("its " + name + " " + text.get(name) + " cannot be restored");
      }
    }
    // A path can hold characters that the text form would take for syntax.
    text.remove("wal_dir");
    text.remove("db_log_dir");
    // These were meant for one open. The second skips the WAL, and so drops the writes in it.
    text.put("error_if_exists", "false");
    text.put("best_efforts_recovery", "false");
    if (readOnly) {
      // With this off, a read-only open crashes the JVM if the MANIFEST lists WALs.
      text.put("track_and_verify_wals_in_manifest", "true");
    }
    if (!exists) {
      text.put("create_if_missing", "true");
      text.put("keep_log_file_num", "10");
    }
    DBOptions options = own(parser.database(text));
    options.setDbLogDir(stored == null ? "" : stored.path("db_log_dir"));
    WalDirectory wal = new WalDirectory(directory, stored == null ? "" : stored.path("wal_dir"));
    options.setWalDir(wal.proposal());
    if (settings.directReads() != null) {
      options.setUseDirectReads(settings.directReads());
    }
    settings.dbOptions().accept(options);
    wal.requireSafe(options.walDir());
    return options;
  }

  /**
   * Where no stored options vouch for a column family, replays the WAL read-only first. A real open
   * would take a merge that it has no operator for as the WAL's end, and drop the rest for good.
   */
  void requireReplayable(List<ColumnFamilyDescriptor> families)
      throws IOException, RocksDBException {
    if (!exists || families.stream().allMatch(family -> isStored(family.getName()))) {
      return;
    }
    try (DBOptions strict = forDatabase(true)) {
      strict
          .setParanoidChecks(true)
          .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords);
      RocksDB.openReadOnly(strict, Directory.nativeName(directory), families, new ArrayList<>())
          .closeE();
    } catch (RocksDBException e) {
      if (!String.valueOf(e.getMessage()).contains("merge_operator")) {
        throw e;
      }
      throw StoreException.refused(
          "its WAL needs a merge operator that no stored options name; supply it for each column"
              + " family with the builder's mergeOperator(...)");
    }
  }

  private boolean isStored(byte[] family) {
    return stored != null && !stored.family(family).isEmpty();
  }

  ForFamily forFamily(byte[] name) throws IOException, RocksDBException {
    ForFamily family = forFamily(name, true);
    // RocksDB's filters hash bytes too, so they would miss a key under another spelling.
    return !isStored(name) && family.traits.order() == Traits.Order.CUSTOM
        ? forFamily(name, false)
        : family;
  }

  private ForFamily forFamily(byte[] nameBytes, boolean filtersByDefault)
      throws IOException, RocksDBException {
    String name = FamilyNames.asText(nameBytes);
    String label = "column family \"" + name + "\"";
    Map<String, String> family = stored == null ? new LinkedHashMap<>() : stored.family(nameBytes);
    Map<String, String> table = stored == null ? new LinkedHashMap<>() : stored.table(nameBytes);
    if (family.isEmpty()) {
      family.put("compression", "kLZ4Compression");
      formats.applyTo(family, table);
      if (filtersByDefault) {
        family.putAll(MEMTABLE_BLOOM);
        table.put("filter_policy", BLOOM);
      }
    }
    // Before version 7, RocksDB did not store the filter's bits.
    table.replace("filter_policy", "rocksdb.BuiltinBloomFilter", BLOOM);
    Map<String, String> before = new LinkedHashMap<>(family);
    before.putAll(table);
    Plugins.refuseDisguised(label, before);

    ColumnFamilyOptions options = restore(family, table);
    MergeOperator merge = settings.mergeOperators().get(name);
    if (merge != null) {
      if (!merge.isOwningHandle()) {
        throw new IllegalArgumentException("The merge operator for " + label + " is closed");
      }
      options.setMergeOperator(merge);
    }
    if (settings.familyOptions() != null) {
      settings.familyOptions().accept(name, options);
    }
    boolean plain = merge == null && settings.familyOptions() == null && !Plugins.anySet(before);
    Map<String, String> actual = plain ? before : Plugins.tryOut(options);
    Plugins.requireKept(label, before, actual, settings.readOnly(), storesIdsOnly());
    formats.requireKept(label, actual);
    if (isStored(nameBytes) && Traits.shortestKey(actual) > Traits.shortestKey(before)) {
      throw StoreException.refused(
          String.format(
              "familyOptions(...) has %s hash a prefix of %d bytes, so RocksDB would no longer find a shorter key that it holds, or its deletion; use useCappedPrefixExtractor(...), or a new column family",
              label, Traits.shortestKey(actual)));
    }
    if (Plugins.lacksFilters(actual) && !Plugins.lacksFilters(before)) {
      Database.LOG.log(
          Level.WARNING,
          String.format(
              "familyOptions(...) turns off RocksDB's own filters in %s of %s: a new table config"
                  + " replaces every table option, so give it a filter policy",
              label, directory));
    }
    return new ForFamily(options, Traits.of(actual, name.equals(STATISTICS_FAMILY)));
  }

  private ColumnFamilyOptions restore(Map<String, String> family, Map<String, String> table)
      throws IOException, RocksDBException {
    // RocksDB's default cache is a HyperClockCache; the text form can only ask for a slower LRU
    // one.
    if (settings.blockCacheBytes() != DEFAULT_BLOCK_CACHE_BYTES
        && !Plugins.isSet(family, "table_factory")
        && !"true".equals(table.get("no_block_cache"))) {
      table.put("block_cache", Long.toString(settings.blockCacheBytes()));
    }
    // RocksDB cannot parse some delimiters, and without one it would silently take a comma.
    String merge = family.getOrDefault("merge_operator", "");
    if (!Plugins.id(merge).equals("StringAppendOperator")) {
      return own(parser.family(family, table));
    }
    family.remove("merge_operator");
    ColumnFamilyOptions options = own(parser.family(family, table));
    Matcher append = STRING_APPEND.matcher(merge);
    if (append.matches() || !storesIdsOnly()) {
      String delimiter = append.matches() ? StoredOptions.unescape(append.group(1)) : "";
      // Only as a char does a byte that is not text pass through JNI unchanged.
      options.setMergeOperator(
          own(
              delimiter.length() == 1
                  ? new StringAppendOperator(delimiter.charAt(0))
                  : new StringAppendOperator(StoredOptions.asText(delimiter))));
    }
    return options;
  }

  /** Since version 7, a plug-in that is stored without settings has only empty ones. */
  private boolean storesIdsOnly() {
    return stored != null && stored.compareVersionTo(7, 0) < 0;
  }

  /** Keeps a native object until the database has closed. */
  <T extends RocksObject> T own(T object) {
    owned.add(object);
    return object;
  }

  @Override
  public void close() {
    owned.forEach(RocksObject::close);
  }
}
