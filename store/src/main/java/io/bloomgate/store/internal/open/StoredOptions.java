package io.bloomgate.store.internal.open;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.rocks.OptionValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text of a database's newest OPTIONS file.
 *
 * <p>RocksDB's own loader drops what it cannot rebuild and does not say so. Only the text shows
 * what was there. Values keep RocksDB's escapes, and have one character for each byte, as they need
 * not be text.
 */
final class StoredOptions {
  private static final Pattern SECTION =
      Pattern.compile("\\[(\\w+)(?:/\\w+)?(?: \"(.*)\")?]", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

  /** By kind, then for a family a colon and its name with one character for each byte. */
  private final Map<String, Map<String, String>> sections = new HashMap<>();

  private StoredOptions() {}

  /** Returns null if the directory has no OPTIONS file. */
  static @Nullable StoredOptions read(Path directory) throws IOException {
    List<Path> files = DatabaseFiles.list(directory, DatabaseFiles.OPTIONS);
    if (files.isEmpty()) {
      return null;
    }
    Path file = files.get(files.size() - 1);
    StoredOptions options = new StoredOptions();
    Map<String, String> section = null;
    String content = Files.readString(file, ISO_8859_1);
    for (String untrimmed : content.lines().toList()) {
      String line = untrimmed.trim();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      Matcher header = SECTION.matcher(line);
      int equals = line.indexOf('=');
      if (header.matches()) {
        String family = header.group(2) == null ? "" : ":" + unescape(header.group(2));
        section = new LinkedHashMap<>();
        options.sections.put(header.group(1) + family, section);
      } else if (section != null && equals > 0) {
        section.put(line.substring(0, equals).trim(), line.substring(equals + 1).trim());
      } else {
        throw damaged(file);
      }
    }
    if (!content.endsWith("\n") || !options.isWhole()) {
      throw damaged(file);
    }
    return options;
  }

  /** The file has no checksum, but RocksDB follows each family's options by those of its tables. */
  private boolean isWhole() {
    return !database().isEmpty()
        && sections.containsKey("CFOptions:default")
        && sections.keySet().stream()
            .filter(key -> key.startsWith("CFOptions:"))
            .allMatch(
                key ->
                    section(key).containsKey("merge_operator")
                        && sections.containsKey(key.replaceFirst("CF", "Table")));
  }

  private static StoreException damaged(Path file) {
    return StoreErrors.corrupt(
        "its stored options in "
            + file.getFileName()
            + " are corrupt; restore that file, or move it away so that the one before it counts",
        null);
  }

  static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            match ->
                switch (match.group(1)) {
                  case "n" -> "\n";
                  case "r" -> "\r";
                  default -> Matcher.quoteReplacement(match.group(1));
                });
  }

  /** Reads a value's bytes as UTF-8. */
  static String asText(String value) {
    return new String(value.getBytes(ISO_8859_1), UTF_8);
  }

  /** Returns whether any column family is a generation of one whose entries expire. */
  boolean hasGenerations() {
    return generations().findAny().isPresent();
  }

  boolean hasHashedGenerations() {
    return generations().anyMatch(OptionValues::hasHashedMemtable);
  }

  private Stream<Map<String, String>> generations() {
    return sections.keySet().stream()
        .filter(key -> GenerationName.parse(key.substring(key.indexOf(':') + 1)) != null)
        .map(this::section);
  }

  String version() {
    return section("Version").getOrDefault("rocksdb_version", "");
  }

  /** Returns the highest {@code format_version} of the column families that have one. */
  OptionalInt newestTableFormat() {
    return sections.values().stream()
        .map(section -> section.getOrDefault("format_version", ""))
        .filter(format -> format.matches("\\d{1,9}"))
        .mapToInt(Integer::parseInt)
        .max();
  }

  /** Compares the version of RocksDB that wrote the file to the given one. */
  int compareVersionTo(int major, int minor) {
    int[] version =
        Pattern.compile("\\d{1,6}")
            .matcher(version())
            .results()
            .mapToInt(number -> Integer.parseInt(number.group()))
            .limit(2)
            .toArray();
    return Arrays.compare(version, new int[] {major, minor});
  }

  /** Returns a database option that holds a path, or else the empty string. */
  String path(String name) {
    return asText(unescape(database().getOrDefault(name, "")));
  }

  Map<String, String> database() {
    return section("DBOptions");
  }

  /** Returns an empty map for a family that the file does not know. */
  Map<String, String> family(byte[] name) {
    return section("CFOptions:" + new String(name, ISO_8859_1));
  }

  Map<String, String> table(byte[] family) {
    return section("TableOptions:" + new String(family, ISO_8859_1));
  }

  void forget(String family) {
    String name = new String(family.getBytes(UTF_8), ISO_8859_1);
    sections.remove("CFOptions:" + name);
    sections.remove("TableOptions:" + name);
  }

  private Map<String, String> section(String key) {
    return new LinkedHashMap<>(sections.getOrDefault(key, Map.of()));
  }
}
