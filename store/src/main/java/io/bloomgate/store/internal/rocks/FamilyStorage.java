package io.bloomgate.store.internal.rocks;

import java.util.List;
import org.rocksdb.SstFileMetaData;

/**
 * Where a column family has its records now: in tables, blob files and memtables. A dropped one has
 * none. Thread-safe.
 */
public record FamilyStorage(RocksFamily family) {
  /** Returns the tables as they all were at one moment. */
  public List<TableFile> tables() {
    try {
      return family.levels().stream()
          .flatMap(level -> level.files().stream())
          .map(FamilyStorage::describe)
          .toList();
    } catch (DroppedFamilyException e) {
      return List.of();
    }
  }

  private static TableFile describe(SstFileMetaData file) {
    String name = file.fileName().substring(file.fileName().lastIndexOf('/') + 1);
    long number = Long.parseLong(name.substring(0, name.indexOf('.')));
    return new TableFile(number, file.size(), file.path() + "/" + name);
  }

  public long blobBytes() {
    return property("rocksdb.live-blob-file-size");
  }

  /** Returns about how much memory the records take that are in no table yet, or 0 if none is. */
  public long unflushedBytes() {
    // A memtable is first active and then immutable, so in this order none is missed.
    long active = property("rocksdb.num-entries-active-mem-table");
    long immutable = property("rocksdb.num-entries-imm-mem-tables");
    return active + immutable == 0 ? 0 : Math.max(1, property("rocksdb.cur-size-all-mem-tables"));
  }

  /** Returns the size of the tables and blob files, with old ones that cursors still pin. */
  public long diskBytes() {
    return property("rocksdb.total-sst-files-size") + property("rocksdb.total-blob-file-size");
  }

  /**
   * Returns the memory of the memtables, and of the indexes and filters outside the block cache.
   */
  public long nativeBytes() {
    return property("rocksdb.size-all-mem-tables") + property("rocksdb.estimate-table-readers-mem");
  }

  private long property(String name) {
    try {
      return family.property(name);
    } catch (DroppedFamilyException e) {
      return 0;
    }
  }
}
