package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;
import org.rocksdb.StringAppendOperator;

/**
 * The native options of one database: the stored ones, or else Bloomgate's defaults, and on top of
 * those the user's. Nothing here changes the directory.
 *
 * <p>Options are rebuilt from their text, as the Java classes know only some of the settings.
 */
final class RocksOptions implements AutoCloseable {
  private static final Map<String, String> FAMILY_DEFAULTS =
      Map.of(
          "compression", "kLZ4Compression",
          "memtable_prefix_bloom_size_ratio", "0.02",
          "memtable_whole_key_filtering", "true");
  private static final String BLOOM = "bloomfilter:10:false";
  private static final String BLOCK_BASED = "BlockBasedTable";
  private static final Pattern STRING_APPEND =
      Pattern.compile("\\{id=StringAppendOperator;delimiter=(.*);}");

  /** Stands for a {@code wal_dir} that the user has to choose. */
  private static final String UNDECIDED = "?";

  /** One column family's options, and what they mean. */
  record ForFamily(ColumnFamilyOptions options, Traits traits) {}

  private final Settings settings;
  private final Path directory;
  private final boolean exists;
  private final @Nullable StoredOptions stored;
  private final List<RocksObject> owned = new ArrayList<>();

  RocksOptions(Settings settings, Path directory) throws IOException {
    this.settings = settings;
    this.directory = directory;
    this.exists = Directory.holdsDatabase(directory);
    this.stored = exists ? StoredOptions.read(directory) : null;
  }

  DBOptions forDatabase() throws IOException {
    Map<String, String> text = stored == null ? new LinkedHashMap<>() : stored.database();
    for (String name : List.of("wal_filter", "file_checksum_gen_factory")) {
      if (Plugins.isSet(text, name)
          && !Plugins.id(text.getOrDefault(name, "")).equals("FileChecksumGenCrc32cFactory")) {
        throw StoreException.refused("its " + name + " " + text.get(name) + " cannot be restored");
      }
    }
    // A path can hold characters that the text form would take for syntax.
    String walDirectory = takePath(text, "wal_dir");
    String logDirectory = takePath(text, "db_log_dir");
    text.put("error_if_exists", "false");
    if (!exists) {
      text.put("create_if_missing", "true");
      text.put("keep_log_file_num", "10");
    }
    DBOptions options = parse(text, DBOptions::getDBOptionsFromProps);
    options.setDbLogDir(logDirectory);
    // A copy of a database names the original's WAL directory. Opening it so would consume that.
    boolean maybeCopy =
        !walDirectory.isEmpty()
            && !Directory.list(directory, Directory.WAL).isEmpty()
            && !(Files.exists(Path.of(walDirectory))
                && Files.isSameFile(directory, Path.of(walDirectory)));
    options.setWalDir(maybeCopy ? UNDECIDED : walDirectory);
    if (settings.directReads() != null) {
      options.setUseDirectReads(settings.directReads());
    }
    settings.dbOptions().accept(options);
    if (options.walDir().equals(UNDECIDED)) {
      throw StoreException.refused(
          "its stored options put the WAL in "
              + walDirectory
              + ", but it has WAL files of its own, as a copy would; say which to use with"
              + " dbOptions(o -> o.setWalDir(...)), where \"\" is the database's directory");
    }
    return options;
  }

  private static String takePath(Map<String, String> text, String name) {
    String value = text.remove(name);
    return value == null ? "" : StoredOptions.unescape(value);
  }

  /** Refuses a database whose WAL may need a merge operator that no stored options name. */
  void requireReplayable(Path walDirectory) throws IOException {
    if (!exists || stored != null || !settings.mergeOperators().isEmpty()) {
      return;
    }
    for (Path wal : Directory.list(walDirectory, Directory.WAL)) {
      if (Files.size(wal) > 0) {
        throw StoreException.refused(
            "it has no OPTIONS file to say whether its WAL needs a merge operator, without which"
                + " writes would be dropped; open and close it once with the program that wrote"
                + " it, or supply mergeOperator(...)");
      }
    }
  }

  ForFamily forFamily(byte[] nameBytes) throws IOException, RocksDBException {
    String name = new String(nameBytes, UTF_8);
    String label = "column family \"" + name + "\"";
    Map<String, String> family = stored == null ? new LinkedHashMap<>() : stored.family(nameBytes);
    Map<String, String> table = stored == null ? new LinkedHashMap<>() : stored.table(nameBytes);
    if (family.isEmpty()) {
      family.putAll(FAMILY_DEFAULTS);
      table.put("filter_policy", BLOOM);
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
    Plugins.requireKept(label, before, actual, settings.readOnly());
    return new ForFamily(options, Traits.of(actual));
  }

  private ColumnFamilyOptions restore(Map<String, String> family, Map<String, String> table) {
    String format = family.getOrDefault("table_factory", BLOCK_BASED);
    if (format.equals(BLOCK_BASED) && !"true".equals(table.get("no_block_cache"))) {
      table.put("block_cache", Long.toString(settings.blockCacheBytes()));
    }
    family.put(
        "table_factory",
        table.entrySet().stream()
            .map(option -> option.getKey() + "=" + option.getValue())
            .collect(Collectors.joining(";", "{id=" + format + ";", "}")));

    // RocksDB cannot parse some delimiters, and without one it would silently take a comma.
    String merge = family.getOrDefault("merge_operator", "");
    if (Plugins.id(merge).equals("StringAppendOperator")) {
      family.remove("merge_operator");
    }
    ColumnFamilyOptions options =
        parse(family, ColumnFamilyOptions::getColumnFamilyOptionsFromProps);
    Matcher append = STRING_APPEND.matcher(merge);
    if (append.matches()) {
      options.setMergeOperator(
          own(new StringAppendOperator(StoredOptions.unescape(append.group(1)))));
    }
    return options;
  }

  /** RocksDB's parser gives null for any fault, so then each option is tried alone. */
  private <T extends RocksObject> T parse(
      Map<String, String> text, BiFunction<ConfigOptions, Properties, @Nullable T> parser) {
    try (ConfigOptions config = new ConfigOptions()) {
      // An option that an older RocksDB stored and this one lacks is obsolete.
      config.setInputStringsEscaped(true).setIgnoreUnknownOptions(!storedByNewerVersion());
      Properties properties = new Properties();
      properties.putAll(text);
      T all = parser.apply(config, properties);
      if (all != null) {
        return own(all);
      }
      for (String name : text.keySet()) {
        Properties one = new Properties();
        one.put(name, text.get(name));
        try (T parsed = parser.apply(config, one)) {
          if (parsed == null && Plugins.NAMES.contains(name) && !name.equals("table_factory")) {
            // The user may yet supply it; Plugins.requireKept checks.
            properties.remove(name);
          } else if (parsed == null) {
            throw StoreException.refused(
                "RocksDB " + RocksDB.rocksdbVersion() + " cannot restore its stored option " + one);
          }
        }
      }
      T rest = parser.apply(config, properties);
      if (rest == null) {
        throw StoreException.refused("RocksDB cannot restore its stored options");
      }
      return own(rest);
    }
  }

  private boolean storedByNewerVersion() {
    RocksDB.Version ours = RocksDB.rocksdbVersion();
    int[] theirs =
        Pattern.compile("\\d{1,6}")
            .matcher(stored == null ? "" : stored.version())
            .results()
            .mapToInt(number -> Integer.parseInt(number.group()))
            .limit(2)
            .toArray();
    return Arrays.compare(theirs, new int[] {ours.getMajor(), ours.getMinor()}) > 0;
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
