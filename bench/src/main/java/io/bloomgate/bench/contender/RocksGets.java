package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.Lookups;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** RocksJava's fastest get: options made once, and the value read into a reused buffer. */
final class RocksGets {
  private final RocksDB db;
  private final ColumnFamilyHandle family;
  private final ReadOptions reads;

  @SuppressWarnings("ThreadLocalUsage") // Each database has its own size of value.
  private final ThreadLocal<byte[]> buffers = ThreadLocal.withInitial(() -> new byte[0]);

  RocksGets(RocksDB db, ColumnFamilyHandle family, ReadOptions reads) {
    this.db = db;
    this.family = family;
    this.reads = reads;
  }

  void lookUp(Lookups lookups, int from, int to) throws RocksDBException {
    byte[] buffer = bufferFor(lookups);
    for (int step = from; step < to; step++) {
      lookUp(lookups, step, buffer);
    }
  }

  void lookUp(Lookups lookups, int step, byte[] buffer) throws RocksDBException {
    int length = db.get(family, reads, lookups.key(step), buffer);
    if (length == RocksDB.NOT_FOUND) {
      lookups.checkAbsent(step);
    } else {
      lookups.checkFound(step, buffer, length);
    }
  }

  byte[] bufferFor(Lookups lookups) {
    if (buffers.get().length < lookups.valueBytes()) {
      buffers.set(new byte[lookups.valueBytes()]);
    }
    return buffers.get();
  }
}
