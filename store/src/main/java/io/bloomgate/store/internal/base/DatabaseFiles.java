package io.bloomgate.store.internal.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.store.StoreException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds RocksDB's files in a database's directory, and reads the numbers in their names. */
public final class DatabaseFiles {
  public static final Pattern OPTIONS = Pattern.compile("OPTIONS-\\d+");
  public static final Pattern MANIFEST = Pattern.compile("CURRENT|MANIFEST-\\d+");
  public static final Pattern WAL = Pattern.compile("\\d{1,18}\\.log");
  public static final Pattern TABLE = Pattern.compile("\\d{6,18}\\.(sst|ldb)");
  public static final Pattern TABLE_OR_BLOB = Pattern.compile("\\d{6,}\\.(sst|ldb|blob)");
  public static final Pattern DATA = Pattern.compile("\\d{6,}\\.(sst|ldb|blob|log)");

  public static final String RESTORE_CURRENT =
      "CURRENT should hold the name of the newest MANIFEST and a newline";
  private static final Pattern LOGGED_DIRECTORY = Pattern.compile("SST files in (.+) dir, Total");

  private DatabaseFiles() {}

  /** Returns the directory that a {@code wal_dir} option stands for. */
  public static Path walDirectory(Path directory, String option) {
    return option.isEmpty() ? directory : Path.of(option);
  }

  public static boolean holdsDatabase(Path path) {
    return Files.exists(path.resolve("CURRENT"));
  }

  /** Returns the MANIFEST that the database's CURRENT file names. */
  public static Path manifest(Path directory) throws IOException {
    String name = Files.readString(directory.resolve("CURRENT"), ISO_8859_1).strip();
    if (!name.matches("MANIFEST-\\d{1,18}")) {
      throw StoreErrors.corrupt(
          "its CURRENT file is corrupt: it names no MANIFEST. " + RESTORE_CURRENT, null);
    }
    return directory.resolve(name);
  }

  /** Returns the number in the name of a WAL, a table or a MANIFEST. */
  public static long numberOf(Path file) {
    return Long.parseLong(file.getFileName().toString().replaceAll("\\D", ""));
  }

  /** Returns a new directory in the JVM's temporary one, for the caller to delete. */
  public static Path createTemporary() throws IOException {
    try {
      return Files.createTempDirectory("bloomgate-");
    } catch (IOException e) {
      throw new StoreException(
          StoreException.Reason.IO,
          "it needs a temporary directory, but java.io.tmpdir is "
              + System.getProperty("java.io.tmpdir")
              + ", where none can be made: "
              + e,
          e);
    }
  }

  /** Returns the path under which the database was last opened, which only its LOG records. */
  public static @Nullable String lastOpenedAs(Path directory) throws IOException {
    Path log = directory.resolve("LOG");
    if (!Files.isRegularFile(log)) {
      return null;
    }
    try (InputStream in = Files.newInputStream(log)) {
      Matcher line = LOGGED_DIRECTORY.matcher(new String(in.readNBytes(1 << 14), UTF_8));
      return line.find() && new File(line.group(1)).isDirectory() ? line.group(1) : null;
    }
  }

  /** Returns the path as RocksDB must be given it. */
  public static String nativeName(Path path) {
    String name = path.toAbsolutePath().toString();
    // JNI spells these in its own variant of UTF-8, so RocksDB would use another directory.
    if (name.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
      throw StoreErrors.refused(
          "RocksDB cannot use a path with characters beyond U+FFFF, such as emoji: " + name);
    }
    return name;
  }

  /** Returns the matching files, numbered ones from the oldest to the newest. */
  public static List<Path> list(Path directory, Pattern names) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file -> names.matcher(file.getFileName().toString()).matches())
          .sorted(
              Comparator.comparingInt((Path file) -> file.toString().length())
                  .thenComparing(Comparator.naturalOrder()))
          .toList();
    }
  }

  /** Deletes a directory that the store made, with all in it, if it exists. */
  public static void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
