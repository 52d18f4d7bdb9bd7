package io.bloomgate.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A database's directory, and the names of RocksDB's files in it. */
final class Directory {
  static final Pattern OPTIONS = Pattern.compile("OPTIONS-\\d+");
  static final Pattern MANIFEST = Pattern.compile("CURRENT|MANIFEST-\\d+");
  static final Pattern WAL = Pattern.compile("\\d+\\.log");
  static final Pattern DATA = Pattern.compile("\\d{6,}\\.(sst|ldb|blob|log)");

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
          "it has RocksDB data files but no CURRENT file, and a new database would delete them");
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
      LockFile.requireFree(real.resolve("LOCK"));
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
