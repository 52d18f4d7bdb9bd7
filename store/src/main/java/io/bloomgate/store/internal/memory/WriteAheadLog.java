package io.bloomgate.store.internal.memory;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;

/**
 * The WAL of one store. RocksDB deletes a file of it only when every column family has flushed its
 * part, so one key in an idle family keeps all that the others write afterwards.
 */
final class WriteAheadLog extends FlushBound.Holder {

  private final Path directory;
  private final FlushBound bound;

  /** Flushes the whole store. */
  private final Runnable flush;

  WriteAheadLog(Path directory, FlushBound bound, Runnable flush) {
    this.flush = flush;
    this.directory = directory;
    this.bound = bound;
  }

  void written(long bytes) {

    bound.add(this, bytes);
  }

  @Override
  long measure() {
    try {
      return DatabaseFiles.list(directory, DatabaseFiles.WAL).stream()
          .mapToLong(file -> file.toFile().length())
          .sum();
    } catch (IOException | UncheckedIOException e) {
      return 0;
    }
  }

  @Override
  void flush() {

    try {
      flush.run();
    } catch (StoreException | IllegalStateException e) {
      // The store has closed, or its own writers hear of the failure from RocksDB.
      StoreLog.LOG.log(Level.DEBUG, "Cannot shorten the WAL in " + directory, e);
    }
  }
}
