package io.bloomgate.store.internal.open;

import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Makes sure that a directory has one writer at a time.
 *
 * <p>RocksDB has a LOCK file for that, with two flaws. It renames the holder's LOG before it tries
 * the lock, so even a refused open changes the directory. And within one process it goes by the
 * path as it is spelled, so it misses a holder that came through a link. So this class keeps its
 * own set of real paths, and looks at the LOCK file before RocksDB does.
 */
final class DirectoryLock {
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  /** The real paths of the databases that stores in this JVM have open for writing. */
  private static final Set<Path> OPEN_FOR_WRITING = ConcurrentHashMap.newKeySet();

  private DirectoryLock() {}

  /** Returns the real path. Unless read-only, creates the directory and claims it for this JVM. */
  static Path claim(Path path, boolean readOnly) throws IOException {
    DatabaseFiles.nativeName(path);
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw StoreErrors.refused("it is a file, not a directory");
    }
    if (readOnly && !DatabaseFiles.holdsDatabase(path)) {
      throw StoreErrors.refused("there is no database to open read-only");
    }
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path);
    }
    Path real = path.toRealPath();
    if (!DatabaseFiles.holdsDatabase(real)
        && !DatabaseFiles.list(real, DatabaseFiles.DATA).isEmpty()) {
      throw StoreErrors.refused(
          "it has RocksDB data files but no CURRENT file, and a new database would delete them. "
              + DatabaseFiles.RESTORE_CURRENT);
    }
    if (!readOnly) {
      claimForWriting(real);
    }
    return real;
  }

  private static void claimForWriting(Path real) throws IOException {
    if (!OPEN_FOR_WRITING.add(real)) {
      throw held("this process");
    }
    try {
      requireFree(real);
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

  private static void requireFree(Path directory) throws IOException {
    Path lock = directory.resolve("LOCK");
    if (!Files.exists(lock)) {
      return;
    }
    if (!Files.isReadable(DESCRIPTORS)) {
      requireFreeAsLastOpened(directory);
      return;
    }
    // This comes first, as closing a file drops every lock that the process has on it.
    if (isOpenInThisProcess(lock)) {
      throw held("this process");
    }
    try (FileChannel channel = FileChannel.open(lock, WRITE)) {
      if (channel.tryLock() == null) {
        throw held("another process");
      }
    }
  }

  /**
   * For a platform that does not list a process's open files. Has RocksDB try its lock under the
   * path that the last holder used, in an open that is bound to fail before it changes anything.
   */
  static void requireFreeAsLastOpened(Path directory) throws IOException {
    String spelling = DatabaseFiles.lastOpenedAs(directory);
    if (spelling == null || !Files.isSameFile(Path.of(spelling), directory)) {
      return;
    }
    Path logs = DatabaseFiles.createTemporary();
    try (Options options = new Options().setErrorIfExists(true)) {
      RocksDB.open(options.setDbLogDir(DatabaseFiles.nativeName(logs)), spelling).close();
    } catch (RocksDBException e) {
      if (StoreErrors.of("lock", e).reason() == StoreException.Reason.LOCKED) {
        throw held("this or another process");
      }
    } finally {
      DatabaseFiles.delete(logs);
    }
  }

  private static StoreException held(String holder) {
    return new StoreException(
        StoreException.Reason.LOCKED, "the database is already open in " + holder, null);
  }

  private static boolean isOpenInThisProcess(Path file) throws IOException {
    try (DirectoryStream<Path> descriptors =
        Files.newDirectoryStream(DESCRIPTORS, descriptor -> leadsTo(descriptor, file))) {
      return descriptors.iterator().hasNext();
    }
  }

  private static boolean leadsTo(Path descriptor, Path file) {
    try {
      return Files.readSymbolicLink(descriptor).equals(file);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
