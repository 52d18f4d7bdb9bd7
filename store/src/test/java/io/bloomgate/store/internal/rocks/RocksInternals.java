package io.bloomgate.store.internal.rocks;

import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;

/** Lets tests use RocksDB behind the store's back. */
public final class RocksInternals {
  private RocksInternals() {}

  public static RocksDB db(RocksFamily family) {
    return family.db();
  }

  public static ColumnFamilyHandle handle(RocksFamily family) {
    return family.handle();
  }

  public static boolean sparesBlockCache(RocksFamily family) {
    return family.blockAdmission().isSparing();
  }
}
