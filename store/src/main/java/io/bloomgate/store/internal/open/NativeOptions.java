package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.rocks.FamilyNames;
import io.bloomgate.store.internal.rocks.FamilyTraits;
import io.bloomgate.store.internal.rocks.OptionValues;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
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
 * Builds the native options with which a database and its column families are opened, and owns them
 * until it has closed. Nothing here changes the directory.
 *
 * <p>RocksDB stores whatever options it is opened with, so opening with the wrong ones overwrites
 * the owner's, and can lose data. Options are therefore built in three steps. They start as the
 * text of the stored OPTIONS file, or as Bloomgate's defaults where nothing is stored. That text is
 * parsed into native options, which the user's callbacks then adjust. Last, the result is compared
 * with what was stored, and refused if it lacks something that the data needs.
 */
final class NativeOptions implements AutoCloseable {

  private static final String BLOOM = "bloomfilter:10:false";
  private static final String STATISTICS_FAMILY = "___rocksdb_stats_history___";
  private static final Pattern STRING_APPEND =
      Pattern.compile("\\{id=StringAppendOperator;delimiter=(.*);}", Pattern.DOTALL);

  /** One column family's options, and what they mean. */
  record ForFamily(ColumnFamilyOptions options, FamilyTraits traits) {}

  private final StoreSettings settings;
  private final Path directory;
  private final boolean exists;
  private final @Nullable StoredOptions stored;
  private final FormatPolicy formats;
  private final OptionParser parser;
  private final BlockCaches blockCaches;
  private final FixedCosts fixedCosts;
  private final List<RocksObject> owned = new ArrayList<>();
  private final Map<String, List<RocksObject>> ownedByFamily = new HashMap<>();

  NativeOptions(StoreSettings settings, Path directory) throws IOException {
    this.settings = settings;
    this.directory = directory;
    this.exists = DatabaseFiles.holdsDatabase(directory);
    this.stored = exists ? StoredOptions.read(directory) : null;
    this.formats = new FormatPolicy(settings, directory, stored);
    RocksDB.Version ours = RocksDB.rocksdbVersion();
    this.parser =
        new OptionParser(
            stored != null && stored.compareVersionTo(ours.getMajor(), ours.getMinor()) > 0);
    this.blockCaches = new BlockCaches(settings, parser);
    this.fixedCosts = new FixedCosts(settings);
  }

  FormatPolicy formats() {
    return formats;
  }

  DBOptions forDatabase() throws IOException, RocksDBException {
    return forDatabase(settings.readOnly());
  }

  private DBOptions forDatabase(boolean readOnly) throws IOException, RocksDBException {
    Map<String, String> text = stored == null ? new LinkedHashMap<>() : stored.database();
    for (String name : List.of("wal_filter", "file_checksum_gen_factory")) {
      if (OptionValues.isSet(text, name)
          && !OptionValues.id(text.getOrDefault(name, "")).equals("FileChecksumGenCrc32cFactory")) {
        throw StoreErrors.refused("its " + name + " " + text.get(name) + " cannot be restored");
      }
    }
    // A path can hold characters that the parser would take for syntax, so these are set below.
    text.remove("wal_dir");
    text.remove("db_log_dir");
    // The owner meant these for one open only. Best-efforts recovery skips the WAL, and so
    // drops the writes in it.
    text.put("error_if_exists", "false");
    text.put("best_efforts_recovery", "false");
    if (readOnly) {
      // With this off, a read-only open crashes the JVM if the MANIFEST lists WALs.
      text.put("track_and_verify_wals_in_manifest", "true");
    }
    if (!exists) {
      text.put("create_if_missing", "true");
      FixedCosts.applyToNewDatabase(text);
      ExpiryOptions.applyToNewDatabase(settings, text);
    } else if (!readOnly) {
      fixedCosts.limitPreallocation(text, directory);
    }
    DBOptions options = own(parser.database(text));
    options.setDbLogDir(stored == null ? "" : stored.path("db_log_dir"));
    WalDirectory wal = new WalDirectory(directory, stored == null ? "" : stored.path("wal_dir"));
    options.setWalDir(wal.proposal());
    if (settings.directReads() != null) {
      options.setUseDirectReads(settings.directReads());
    }
    if (settings.writeBufferManager() != null) {
      options.setWriteBufferManager(settings.writeBufferManager());
    }
    if (!settings.expiryMillis().isEmpty() || (stored != null && stored.hasGenerations())) {
      options.setLogger(own(ExpiryOptions.newSilentLog()));
    }
    settings.dbOptions().accept(options);
    wal.requireSafe(options.walDir());
    if (!readOnly
        && options.allowConcurrentMemtableWrite()
        && stored != null
        && stored.hasHashedGenerations()) {
      throw StoreErrors.refused(
          "its entries expire in hashed memtables, which need allow_concurrent_memtable_write to stay false");
    }
    return options;
  }

  /**
   * Makes sure that RocksDB can replay the WAL, if some column family has no stored options to say
   * whether it needs a merge operator.
   *
   * <p>An open for writing takes a merge record without an operator for the end of the WAL, and
   * drops the rest for good. So the WAL is first replayed by a read-only open, in a mode that
   * reports such a record.
   */
  void requireReplayable(DBOptions options, List<ColumnFamilyDescriptor> families)
      throws IOException, RocksDBException {
    if (!exists || families.stream().allMatch(family -> isStored(family.getName()))) {
      return;
    }
    // A read-only open needs an option that RocksJava can set only from text, so the options of an
    // open for writing cannot be copied, and are built again.
    try (DBOptions strict = settings.readOnly() ? new DBOptions(options) : forDatabase(true)) {
      strict
          .setParanoidChecks(true)
          .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords);
      RocksDB.openReadOnly(strict, DatabaseFiles.nativeName(directory), families, new ArrayList<>())
          .closeE();
    } catch (RocksDBException e) {
      if (!String.valueOf(e.getMessage()).contains("merge_operator")) {
        throw e;
      }
      throw StoreErrors.refused(
          "its WAL needs a merge operator that no stored options name; supply it for each column"
              + " family with the builder's mergeOperator(...)");
    }
  }

  private boolean isStored(byte[] family) {
    return stored != null && !stored.family(family).isEmpty();
  }

  /** {@code hashesKeys} is for a new generation; see {@link ExpiryOptions}. */
  ForFamily forFamily(byte[] name, boolean hashesKeys) throws IOException, RocksDBException {
    ForFamily family = forFamily(name, true, hashesKeys);
    ExpiryOptions.requireCompatible(settings, FamilyNames.asText(name), family.traits);
    // Under a custom comparator, different bytes may be the same key. RocksDB's own filters hash
    // the bytes, and would miss such a key, so a new family is built again without them.
    return !isStored(name) && family.traits.order() == FamilyTraits.Order.CUSTOM
        ? forFamily(name, false, hashesKeys)
        : family;
  }

  private ForFamily forFamily(byte[] nameBytes, boolean filtersByDefault, boolean hashesKeys)
      throws IOException, RocksDBException {
    String name = FamilyNames.asText(nameBytes);
    // The user's settings for a family hold for its generations.
    GenerationName generation = GenerationName.parse(name);
    String usersName = generation == null ? name : generation.family();
    String label = "column family \"" + name + "\"";
    Map<String, String> family = stored == null ? new LinkedHashMap<>() : stored.family(nameBytes);
    Map<String, String> table = stored == null ? new LinkedHashMap<>() : stored.table(nameBytes);
    if (family.isEmpty()) {
      family.put("compression", "kLZ4Compression");
      formats.applyTo(family, table);
      if (filtersByDefault) {
        table.put("filter_policy", BLOOM);
      }
      if (hashesKeys) {
        ExpiryOptions.applyToHashedGeneration(family);
      } else if (filtersByDefault) {
        FixedCosts.addMemtableBloom(family);
      }
    }
    fixedCosts.sizeMemtableBloom(name, family);
    // Before version 7, RocksDB did not store the filter's bits.
    table.replace("filter_policy", "rocksdb.BuiltinBloomFilter", BLOOM);
    Map<String, String> before = new LinkedHashMap<>(family);
    before.putAll(table);
    Plugins.refuseTimestamped(label, before);

    ColumnFamilyOptions options = restore(name, family, table);
    MergeOperator merge = settings.mergeOperators().get(usersName);
    if (merge != null) {
      if (!merge.isOwningHandle()) {
        throw new IllegalArgumentException("The merge operator for " + label + " is closed");
      }
      options.setMergeOperator(merge);
    }
    if (settings.familyOptions() != null) {
      settings.familyOptions().accept(usersName, options);
    }
    FixedCosts.sizeMemtableBlocks(family, options);
    // If no plug-in or callback is involved, the options are known without a trial open.
    boolean plain = merge == null && settings.familyOptions() == null && !Plugins.anySet(before);
    Map<String, String> actual = plain ? before : Plugins.tryOut(options);
    Plugins.requireKept(label, before, actual, settings.readOnly(), storesIdsOnly());
    formats.requireKept(label, actual);
    if (isStored(nameBytes)
        && FamilyTraits.shortestKey(actual) > FamilyTraits.shortestKey(before)) {
      throw StoreErrors.refused(
          String.format(
              "familyOptions(...) has %s hash a prefix of %d bytes, so RocksDB would no longer find a shorter key that it holds, or its deletion; use useCappedPrefixExtractor(...), or a new column family",
              label, FamilyTraits.shortestKey(actual)));
    }
    if (Plugins.lacksFilters(actual) && !Plugins.lacksFilters(before)) {
      StoreLog.LOG.log(
          Level.WARNING,
          String.format(
              "familyOptions(...) turns off RocksDB's own filters in %s of %s: a new table config"
                  + " replaces every table option, so give it a filter policy",
              label, directory));
    }
    return new ForFamily(options, FamilyTraits.of(actual, name.equals(STATISTICS_FAMILY)));
  }

  /** Parses the text of one column family into native options. */
  private ColumnFamilyOptions restore(
      String name, Map<String, String> family, Map<String, String> table)
      throws IOException, RocksDBException {
    // RocksDB cannot parse some delimiters of its string-append operator, and would silently use
    // a comma instead. So that operator is taken out of the text, and built here.
    String merge = family.getOrDefault("merge_operator", "");
    if (!OptionValues.id(merge).equals("StringAppendOperator")) {
      return own(name, blockCaches.parse(family, table));
    }
    family.remove("merge_operator");
    ColumnFamilyOptions options = own(name, blockCaches.parse(family, table));
    Matcher append = STRING_APPEND.matcher(merge);
    if (append.matches() || !storesIdsOnly()) {
      String delimiter = append.matches() ? StoredOptions.unescape(append.group(1)) : "";
      // Only as a char does a byte that is not text pass through JNI unchanged.
      options.setMergeOperator(
          own(
              name,
              delimiter.length() == 1
                  ? new StringAppendOperator(delimiter.charAt(0))
                  : new StringAppendOperator(StoredOptions.asText(delimiter))));
    }
    return options;
  }

  /**
   * Returns whether the options were stored by a RocksDB before version 7, which wrote only the
   * name of a plug-in. Its settings are then unknown. From version 7 on, a name alone means that
   * they are empty.
   */
  private boolean storesIdsOnly() {
    return stored != null && stored.compareVersionTo(7, 0) < 0;
  }

  /** Keeps a native object until the database has closed. */
  private <T extends RocksObject> T own(T object) {
    owned.add(object);
    return object;
  }

  /** Keeps a native object until that column family is gone, or the database has closed. */
  private <T extends RocksObject> T own(String family, T object) {
    ownedByFamily.computeIfAbsent(family, unused -> new ArrayList<>()).add(object);
    return object;
  }

  /**
   * Frees the options of a column family that is gone; for its cursors, RocksDB has its own copy. A
   * later family of that name is a new one, and gets none of its stored options.
   */
  void forget(String family) {
    ownedByFamily.getOrDefault(family, List.of()).forEach(RocksObject::close);
    ownedByFamily.remove(family);
    fixedCosts.release(family);
    if (stored != null) {
      stored.forget(family);
    }
  }

  @Override
  public void close() {
    owned.forEach(RocksObject::close);
    ownedByFamily.values().forEach(objects -> objects.forEach(RocksObject::close));
    blockCaches.close();
    fixedCosts.close();
  }
}
