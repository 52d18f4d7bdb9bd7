package io.bloomgate.store;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Looks at RocksDB's LOCK file before RocksDB does. RocksDB renames the holder's LOG before it
 * tries the lock, and misses a holder in this process that spelled the path differently.
 */
final class LockFile {
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  private LockFile() {}

  static void requireFree(Path directory) throws IOException {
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
    String spelling = Directory.lastOpenedAs(directory);
    if (spelling == null || !Files.isSameFile(Path.of(spelling), directory)) {
      return;
    }
    Path logs = Directory.createTemporary();
    try (Options options = new Options().setErrorIfExists(true)) {
      RocksDB.open(options.setDbLogDir(Directory.nativeName(logs)), spelling).close();
    } catch (RocksDBException e) {
      if (StoreException.of("lock", e).reason() == StoreException.Reason.LOCKED) {
        throw held("this or another process");
      }
    } finally {
      Directory.delete(logs);
    }
  }

  static StoreException held(String holder) {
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
