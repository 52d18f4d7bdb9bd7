package io.bloomgate.store;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Looks at RocksDB's LOCK file before RocksDB does. RocksDB renames the holder's LOG before it
 * tries the lock, and misses a holder in this process that spelled the path differently.
 */
final class LockFile {
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  private LockFile() {}

  /** Does nothing where the platform does not list a process's open files. */
  static void requireFree(Path lock) throws IOException {
    if (!Files.exists(lock) || !Files.isReadable(DESCRIPTORS)) {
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
