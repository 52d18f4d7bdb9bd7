package io.bloomgate.bench.contender;

import io.bloomgate.store.internal.rocks.BlockAdmission;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** A peer's gets, which fill the block cache either always or when the store's would. */
final class PointReads {
  private final RocksDB db;
  private final ColumnFamilyHandle family;
  final ReadOptions filling;
  private final @Nullable BlockAdmission blocks;

  /** Takes over {@code filling}. */
  PointReads(RocksEngine engine, ReadOptions filling) {
    this.db = engine.db;
    this.family = engine.family;
    this.filling = engine.natives.own(filling);
    this.blocks =
        engine.fillsAsStore
            ? new BlockAdmission(
                db,
                family,
                filling,
                engine.natives.own(new ReadOptions(filling).setFillCache(false)))
            : null;
  }

  /** Returns the length of the value, or {@link RocksDB#NOT_FOUND}. */
  int get(byte[] key, byte[] buffer) throws RocksDBException {
    return blocks == null
        ? db.get(family, filling, key, buffer)
        : blocks.run(options -> db.get(family, options, key, buffer));
  }

  /** Reads the default column family. */
  List<byte @Nullable []> getAll(List<byte[]> keys) throws RocksDBException {
    return blocks == null
        ? db.multiGetAsList(filling, keys)
        : blocks.run(options -> db.multiGetAsList(options, keys));
  }
}
