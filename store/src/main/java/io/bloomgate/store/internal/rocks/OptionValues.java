package io.bloomgate.store.internal.rocks;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values of options as RocksDB writes them in an OPTIONS file. */
public final class OptionValues {
  static final String BYTEWISE = "leveldb.BytewiseComparator";
  static final String REVERSE_BYTEWISE = "rocksdb.ReverseBytewiseComparator";

  private static final Pattern PLAIN =
      Pattern.compile(
          "|nullptr|\\{}|BlockBasedTable|SkipListFactory|FlushBlockBySizePolicyFactory"
              + "|(bloom|ribbon)filter:.*|"
              + Pattern.quote(BYTEWISE));
  private static final Pattern ID = Pattern.compile("\\{*id=([^;}]*).*", Pattern.DOTALL);

  private OptionValues() {}

  /** Returns whether the option is something other than RocksDB's default or a built-in filter. */
  public static boolean isSet(Map<String, String> options, String name) {
    return !PLAIN.matcher(options.getOrDefault(name, "")).matches();
  }

  /** Returns the name of a plug-in, without the settings that may be stored with it. */
  public static String id(String value) {
    Matcher id = ID.matcher(value);
    return id.matches() ? id.group(1) : value;
  }

  public static boolean hasHashedMemtable(Map<String, String> options) {
    return id(options.getOrDefault("memtable_factory", "")).startsWith("Hash");
  }
}
