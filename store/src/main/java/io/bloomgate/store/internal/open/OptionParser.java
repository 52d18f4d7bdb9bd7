package io.bloomgate.store.internal.open;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreErrors;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;

/**
 * Turns stored options into native ones, as the Java classes know only some of the settings.
 *
 * <p>RocksDB's parser gives null for any fault, and when told to ignore unknown options it ignores
 * bad values too. So it runs strictly, and after a fault each option is tried alone.
 */
final class OptionParser {
  private static final Set<String> TABLE_FORMATS =
      Set.of(Plugins.BLOCK_BASED, "PlainTable", "CuckooTable");

  private final boolean storedByNewerVersion;

  OptionParser(boolean storedByNewerVersion) {
    this.storedByNewerVersion = storedByNewerVersion;
  }

  DBOptions database(Map<String, String> text) throws IOException, RocksDBException {
    DBOptions options = parse(text, DBOptions::getDBOptionsFromProps);
    if (options != null) {
      return options;
    }
    Map<String, String> known = Plugins.defaults().database();
    text.entrySet()
        .removeIf(
            option ->
                !parses(
                        Map.of(option.getKey(), option.getValue()),
                        DBOptions::getDBOptionsFromProps)
                    && mayDrop(option, known));
    return parsed(parse(text, DBOptions::getDBOptionsFromProps));
  }

  /** Leaves out plug-ins that it cannot rebuild; {@link Plugins#requireKept} must check them. */
  ColumnFamilyOptions family(Map<String, String> family, Map<String, String> table)
      throws IOException, RocksDBException {
    String format = family.getOrDefault("table_factory", Plugins.BLOCK_BASED);
    if (!TABLE_FORMATS.contains(format)) {
      throw unrestorable(Map.entry("table_factory", format));
    }
    family.put("table_factory", tableFactory(format, table));
    ColumnFamilyOptions options =
        parse(family, ColumnFamilyOptions::getColumnFamilyOptionsFromProps);
    if (options != null) {
      return options;
    }
    StoredOptions defaults = Plugins.defaults();
    Map<String, String> known = defaults.family(RocksDB.DEFAULT_COLUMN_FAMILY);
    known.putAll(defaults.table(RocksDB.DEFAULT_COLUMN_FAMILY));
    table
        .entrySet()
        .removeIf(
            option ->
                !familyParses("table_factory", tableFactory(format, Map.ofEntries(option)))
                    && mayDrop(option, known));
    family.put("table_factory", tableFactory(format, table));
    family
        .entrySet()
        .removeIf(
            option -> !familyParses(option.getKey(), option.getValue()) && mayDrop(option, known));
    return parsed(parse(family, ColumnFamilyOptions::getColumnFamilyOptionsFromProps));
  }

  private static String tableFactory(String format, Map<String, String> table) {
    return "{id=" + format + ";" + tableOptions(table) + "}";
  }

  static String tableOptions(Map<String, String> table) {
    return table.entrySet().stream()
        .map(option -> option.getKey() + "=" + option.getValue() + ";")
        .collect(Collectors.joining());
  }

  /** Returns true for an option that does not parse and can be done without; else refuses. */
  private boolean mayDrop(Map.Entry<String, String> option, Map<String, String> known) {
    String name = option.getKey();
    boolean suppliable = Plugins.NAMES.contains(name) && !name.equals("table_factory");
    boolean obsolete = !storedByNewerVersion && !known.containsKey(name);
    if (!suppliable && !obsolete) {
      throw unrestorable(option);
    }
    return true;
  }

  private static StoreException unrestorable(Map.Entry<String, String> option) {
    return StoreErrors.refused(
        "RocksDB " + RocksDB.rocksdbVersion() + " cannot restore its stored option " + option);
  }

  private static <T> T parsed(@Nullable T options) {
    if (options == null) {
      throw StoreErrors.refused("RocksDB cannot restore its stored options");
    }
    return options;
  }

  private static boolean familyParses(String name, String value) {
    return parses(Map.of(name, value), ColumnFamilyOptions::getColumnFamilyOptionsFromProps);
  }

  private static <T extends RocksObject> boolean parses(
      Map<String, String> text, BiFunction<ConfigOptions, Properties, @Nullable T> parser) {
    try (T options = parse(text, parser)) {
      return options != null;
    }
  }

  private static <T extends RocksObject> @Nullable T parse(
      Map<String, String> text, BiFunction<ConfigOptions, Properties, @Nullable T> parser) {
    try (ConfigOptions config = new ConfigOptions()) {
      config.setInputStringsEscaped(true).setIgnoreUnknownOptions(false);
      Properties properties = new Properties();
      text.forEach((name, value) -> properties.put(name, StoredOptions.asText(value)));
      return parser.apply(config, properties);
    }
  }
}
