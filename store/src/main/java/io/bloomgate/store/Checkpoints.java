package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import org.rocksdb.Checkpoint;
import org.rocksdb.RocksDBException;

/** Makes a checkpoint with its filters, beside the target, and then moves it into place. */
final class Checkpoints {
  private Checkpoints() {}

  static void create(Database database, Path target) {
    Rocks rocks = database.rocks;
    rocks.requireWritable();
    Directory.nativeName(target);
    if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw StoreException.refused("Cannot make a checkpoint at " + target + ": it exists already");
    }
    rocks.call(
        "make the checkpoint " + target + " of",
        () -> {
          Path parent = Objects.requireNonNull(target.toAbsolutePath().getParent());
          if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
          }
          Path scratch = Files.createTempDirectory(parent, "bloomgate-checkpoint");
          try {
            Path partial = scratch.resolve("partial");
            write(database, partial);
            Files.move(partial, target, ATOMIC_MOVE);
            sync(parent);
            return target;
          } finally {
            Directory.delete(scratch);
          }
        });
  }

  private static void write(Database database, Path directory)
      throws IOException, RocksDBException {
    Rocks rocks = database.rocks;
    List<Family> families = database.families();
    List<Lock> frozen = new ArrayList<>();
    try (Checkpoint checkpoint = Checkpoint.create(rocks.db)) {
      // A rebuild in between could drop a key that was deleted after the checkpoint.
      for (Family family : families) {
        Lock lock = family.segments.freezeLock();
        lock.lock();
        frozen.add(lock);
      }
      long first = rocks.db.getLatestSequenceNumber();
      checkpoint.createCheckpoint(Directory.nativeName(directory));
      detach(directory);
      DurableState.recordAtRest(directory);
      if (!rocks.mayHideWrites()) {
        // The copied WAL may hold writes that have no visible sequence number yet. Their keys are
        // in the filters all the same.
        SavedFilters.save(
            directory, directory, SavedFilters.stamp(directory, first, Long.MAX_VALUE), families);
      }
    } finally {
      frozen.forEach(Lock::unlock);
    }
    sync(directory);
  }

  /** The checkpoint holds its own WAL, but its options still name the original's directories. */
  private static void detach(Path directory) throws IOException {
    for (Path file : Directory.list(directory, Directory.OPTIONS)) {
      List<String> lines = new ArrayList<>(Files.readAllLines(file, ISO_8859_1));
      if (lines.removeIf(line -> line.matches("\\s*(wal_dir|db_log_dir)=.*"))) {
        // It may be a hard link to the original's.
        Files.delete(file);
        Files.write(file, lines, ISO_8859_1, CREATE_NEW, SYNC);
      }
    }
  }

  /** Makes the directory's entries durable, where the platform lets a directory be opened. */
  private static void sync(Path directory) throws IOException {
    if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      // Unlike a FileChannel, this is not closed by an interrupt.
      try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(directory)) {
        channel.force(true);
      }
    }
  }
}
