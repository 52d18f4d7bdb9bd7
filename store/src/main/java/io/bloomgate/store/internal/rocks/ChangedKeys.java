package io.bloomgate.store.internal.rocks;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.RocksIteratorInterface;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;

/**
 * The keys that a column family had, at one moment, in its memtables and in all but some of its
 * tables. They come in no order, and may repeat or have been deleted. Used by one thread at a time.
 *
 * <p>The tables are read one by one, past the database. An iterator of the database with a table
 * filter would be simpler, but RocksJava skips a table without an error if the filter cannot be
 * called, as when the heap is full. It would also read the values in blob files.
 */
public final class ChangedKeys implements RocksHandle.Dependent {
  private final RocksHandle rocks;
  private final RocksFamily family;
  private final Deque<TableFile> unread = new ArrayDeque<>();
  private final ReadOptions ofTables =
      new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
  private final ReadOptions ofMemtables =
      new ReadOptions().setTotalOrderSeek(true).setReadTier(ReadTier.MEMTABLE_TIER);

  /** While this is open, RocksDB deletes none of the tables that it had when this was made. */
  private final RocksIterator memtables;

  private @Nullable Options tableOptions;
  private @Nullable SstFileReader table;
  private @Nullable SstFileReaderIterator tableKeys;
  private boolean started;
  private boolean released;

  private ChangedKeys(RocksHandle rocks, RocksFamily family) {
    this.rocks = rocks;
    this.family = family;
    this.memtables = family.newIterator(ofMemtables);
    family.holdHandle();
  }

  public boolean isOfDroppedFamily() {
    return family.isDropped();
  }

  /**
   * Keeps the family's present state for reading, or returns null if all its records are in the
   * tables with the {@code skipped} numbers. Reads no key. No write may run meanwhile.
   */
  public static @Nullable ChangedKeys pin(
      RocksHandle rocks, RocksFamily family, Set<Long> skipped) {
    FamilyStorage storage = new FamilyStorage(family);
    while (true) {
      boolean unflushed = storage.unflushedBytes() > 0;
      List<TableFile> tables = storage.tables();
      List<TableFile> changed =
          tables.stream().filter(table -> !skipped.contains(table.number())).toList();
      if (changed.isEmpty() && !unflushed) {
        return null;
      }
      ChangedKeys keys =
          family.call("list the changes of", () -> rocks.track(new ChangedKeys(rocks, family)));
      if (tables.equals(storage.tables())) {
        keys.unread.addAll(changed);
        return keys;
      }
      // A flush or a compaction has just ended, so other tables may be pinned.
      keys.release();
    }
  }

  /**
   * Gives keys to {@code action} until {@code pause} says so. Returns true once it has had them
   * all, and throws if it may have missed one.
   */
  public boolean read(Consumer<byte[]> action, BooleanSupplier pause) {
    return family.call(
        "read the changes of",
        () -> {
          if (!started) {
            started = true;
            memtables.seekToFirst();
          }
          do {
            RocksIteratorInterface keys = tableKeys != null ? tableKeys : memtables;
            if (keys.isValid()) {
              action.accept(tableKeys != null ? tableKeys.key() : memtables.key());
              keys.next();
            } else {
              // An error looks like the end.
              keys.status();
              if (unread.isEmpty()) {
                return true;
              }
              openTable(unread.remove());
            }
          } while (!pause.getAsBoolean());
          return false;
        });
  }

  private void openTable(TableFile file) throws RocksDBException {
    closeTable();
    if (tableOptions == null) {
      tableOptions = family.fileOptions();
    }
    table = new SstFileReader(tableOptions);
    table.open(file.path());
    tableKeys = table.newIterator(ofTables);
    tableKeys.seekToFirst();
  }

  private void closeTable() {
    if (tableKeys != null) {
      tableKeys.close();
    }
    if (table != null) {
      table.close();
    }
  }

  /** Lets the memtables and tables go. A close of the database does that too. */
  @Override
  public synchronized void release() {
    if (released) {
      return;
    }
    released = true;
    closeTable();
    if (tableOptions != null) {
      tableOptions.close();
    }
    memtables.close();
    ofMemtables.close();
    ofTables.close();
    family.releaseHandle();
    // This comes last, so that a database that is closing meanwhile waits for the release.
    rocks.forget(this);
  }
}
