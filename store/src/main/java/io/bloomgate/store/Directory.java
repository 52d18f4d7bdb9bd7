package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database's directory, and the names of RocksDB's files in it. */
final class Directory {
  static final Pattern OPTIONS = Pattern.compile("OPTIONS-\\d+");
  static final Pattern MANIFEST = Pattern.compile("CURRENT|MANIFEST-\\d+");
  static final Pattern WAL = Pattern.compile("\\d{1,18}\\.log");
  static final Pattern TABLE = Pattern.compile("\\d{6,18}\\.(sst|ldb)");
  static final Pattern TABLE_OR_BLOB = Pattern.compile("\\d{6,}\\.(sst|ldb|blob)");
  static final Pattern DATA = Pattern.compile("\\d{6,}\\.(sst|ldb|blob|log)");

  private static final String RESTORE_CURRENT =
      "CURRENT should hold the name of the newest MANIFEST and a newline";
  private static final Pattern LOGGED_DIRECTORY = Pattern.compile("SST files in (.+) dir, Total");

  /**
   * RocksDB's own lock goes by the path as it is spelled, so it misses a link to the same place.
   */
  private static final Set<Path> OPEN_FOR_WRITING = ConcurrentHashMap.newKeySet();

  private Directory() {}

  /** Returns the real path. Unless read-only, creates the directory and claims it for this JVM. */
  static Path claim(Path path, boolean readOnly) throws IOException {
    nativeName(path);
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw StoreException.refused("it is a file, not a directory");
    }
    if (readOnly && !holdsDatabase(path)) {
      throw StoreException.refused("there is no database to open read-only");
    }
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path);
    }
    Path real = path.toRealPath();
    if (!holdsDatabase(real) && !list(real, DATA).isEmpty()) {
      throw StoreException.refused(
          "it has RocksDB data files but no CURRENT file, and a new database would delete them. "
              + RESTORE_CURRENT);
    }
    if (!readOnly) {
      claimForWriting(real);
    }
    return real;
  }

  private static void claimForWriting(Path real) throws IOException {
    if (!OPEN_FOR_WRITING.add(real)) {
      throw LockFile.held("this process");
    }
    try {
      LockFile.requireFree(real);
    } catch (Throwable e) {
      OPEN_FOR_WRITING.remove(real);
      throw e;
    }
  }

  static void release(Path real, boolean readOnly) {
    if (!readOnly) {
      OPEN_FOR_WRITING.remove(real);
    }
  }

  static boolean holdsDatabase(Path path) {
    return Files.exists(path.resolve("CURRENT"));
  }

  /** Returns the MANIFEST that the database's CURRENT file names. */
  static Path manifest(Path directory) throws IOException {
    String name = Files.readString(directory.resolve("CURRENT"), ISO_8859_1).strip();
    if (!name.matches("MANIFEST-\\d{1,18}")) {
      throw StoreException.corrupt(
          "its CURRENT file is corrupt: it names no MANIFEST. " + RESTORE_CURRENT, null);
    }
    return directory.resolve(name);
  }

  /** Returns the number in the name of a WAL, a table or a MANIFEST. */
  static long numberOf(Path file) {
    return Long.parseLong(file.getFileName().toString().replaceAll("\\D", ""));
  }

  /** Returns a new directory in the JVM's temporary one, for the caller to delete. */
  static Path createTemporary() throws IOException {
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
  static @Nullable String lastOpenedAs(Path directory) throws IOException {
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
  static String nativeName(Path path) {
    String name = path.toAbsolutePath().toString();
    // JNI spells these in its own variant of UTF-8, so RocksDB would use another directory.
    if (name.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
      throw StoreException.refused(
          "RocksDB cannot use a path with characters beyond U+FFFF, such as emoji: " + name);
    }
    return name;
  }

  /** Returns the matching files, numbered ones from the oldest to the newest. */
  static List<Path> list(Path directory, Pattern names) throws IOException {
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
  static void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
