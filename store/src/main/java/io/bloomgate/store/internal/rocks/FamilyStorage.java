package io.bloomgate.store.internal.rocks;

import java.util.List;
import org.rocksdb.SstFileMetaData;

/** Where a column family has its records now: in tables, blob files and memtables. Thread-safe. */
public record FamilyStorage(RocksFamily family) {
  /** Returns the tables as they all were at one moment. */
  public List<TableFile> tables() {
    return family.levels().stream()
        .flatMap(level -> level.files().stream())
        .map(FamilyStorage::describe)
        .toList();
  }

  private static TableFile describe(SstFileMetaData file) {
    String name = file.fileName().substring(file.fileName().lastIndexOf('/') + 1);
    long number = Long.parseLong(name.substring(0, name.indexOf('.')));
    return new TableFile(number, file.size(), file.path() + "/" + name);
  }

  public long blobBytes() {
    return family.property("rocksdb.live-blob-file-size");
  }

  /** Returns about how much memory the records take that are in no table yet, or 0 if none is. */
  public long unflushedBytes() {
    // A memtable is first active and then immutable, so in this order none is missed.
    long active = family.property("rocksdb.num-entries-active-mem-table");
    long immutable = family.property("rocksdb.num-entries-imm-mem-tables");
    return active + immutable == 0
        ? 0
        : Math.max(1, family.property("rocksdb.cur-size-all-mem-tables"));
  }
}
