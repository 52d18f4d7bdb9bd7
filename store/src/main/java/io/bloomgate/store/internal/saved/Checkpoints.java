package io.bloomgate.store.internal.saved;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import org.rocksdb.RocksDBException;

/**
 * Makes a copy of an open database, with saved filters that cover it.
 *
 * <p>Writes go on meanwhile, so the filters are saved after RocksDB has made the copy. A key is in
 * its filter before RocksDB has it, so by then the filters hold every key of the copy, and perhaps
 * some more, which is harmless. The one danger is a rebuild in between: it could drop a key that is
 * in the copy and was deleted afterwards. So no rebuild may publish until the filters are saved. An
 * earlier rebuild is safe even if the delete skipped the WAL, as RocksDB flushes for a checkpoint.
 *
 * <p>The copy is made in a scratch directory beside the target and then renamed, so the target is
 * either complete or absent.
 */
public final class Checkpoints {
  private Checkpoints() {}

  /** Takes the filters of each column family by its id. */
  public static void create(RocksHandle rocks, Map<Integer, OrderedFilters> families, Path target) {
    rocks.requireWritable();
    DatabaseFiles.nativeName(target);
    if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw StoreErrors.refused("Cannot make a checkpoint at " + target + ": it exists already");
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
            write(rocks, families, partial);
            Files.move(partial, target, ATOMIC_MOVE);
            sync(parent);
            return target;
          } finally {
            DatabaseFiles.delete(scratch);
          }
        });
  }

  private static void write(
      RocksHandle rocks, Map<Integer, OrderedFilters> families, Path directory)
      throws IOException, RocksDBException {
    List<Lock> frozen = new ArrayList<>();
    try {
      for (OrderedFilters filters : families.values()) {
        Lock lock = filters.keys().freezeLock();
        lock.lock();
        frozen.add(lock);
      }
      long first = rocks.latestSequence();
      rocks.checkpoint(directory);
      dropOriginalPaths(directory);
      DurableState.recordAtRest(directory);
      if (!rocks.mayHideWrites()) {
        // The copied WAL may hold writes whose sequence numbers are not visible yet, so the copy
        // may open at any later number. Their keys are in the filters all the same.
        SavedFilters.save(
            directory, directory, SavedFilters.stamp(directory, first, Long.MAX_VALUE), families);
      }
    } finally {
      frozen.forEach(Lock::unlock);
    }
    sync(directory);
  }

  /**
   * The checkpoint holds its own WAL, but its options still name the original's directories. Opened
   * like that, it would replay and then delete the original's WAL.
   */
  private static void dropOriginalPaths(Path directory) throws IOException {
    for (Path file : DatabaseFiles.list(directory, DatabaseFiles.OPTIONS)) {
      List<String> lines = new ArrayList<>(Files.readAllLines(file, ISO_8859_1));
      if (lines.removeIf(line -> line.matches("\\s*(wal_dir|db_log_dir)=.*"))) {
        // The file may be a hard link to the original's, so it is replaced and not overwritten.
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
