package io.bloomgate.bench.contender;

import io.bloomgate.Codec;
import io.bloomgate.bench.data.Lookups;
import java.nio.file.Path;
import org.rocksdb.FlushOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** Plain RocksJava, through its fastest calls: options made once, values read into a buffer. */
public final class RocksDatabase implements Database {
  private final RocksOptions options;
  private final RocksDB db;
  private final ReadOptions reads;
  private final WriteOptions writes;
  private final RocksGets gets;

  RocksDatabase(Path directory, double bloomBits, Settings settings) throws RocksDBException {
    options = new RocksOptions(bloomBits, settings);
    try {
      db = RocksDB.open(options.get(), directory.toString());
    } catch (RocksDBException e) {
      options.close();
      throw e;
    }
    reads = new ReadOptions();
    writes = new WriteOptions();
    gets = new RocksGets(db, db.getDefaultColumnFamily(), reads);
  }

  /** Opens or creates a database as {@link Contender#BLOOM}. */
  public static RocksDatabase tuned(Path directory, Settings settings) throws RocksDBException {
    return new RocksDatabase(directory, RocksOptions.USUAL_BLOOM_BITS, settings);
  }

  @Override
  public void lookUp(Lookups lookups, int from, int to) throws RocksDBException {
    gets.lookUp(lookups, from, to);
  }

  RocksGets gets() {
    return gets;
  }

  @Override
  public void put(byte[][] keys, byte[][] values) throws RocksDBException {
    for (int i = 0; i < keys.length; i++) {
      db.put(writes, keys[i], values[i]);
    }
  }

  @Override
  public <K> Client<K> client(Codec<K> keys, int valueBytes) {
    return new RocksClient<>(db, reads, writes, keys, valueBytes);
  }

  /** Reads every key and no value, and returns how many there were. */
  public long scanKeys() throws RocksDBException {
    byte[] buffer = new byte[256];
    long keys = 0;
    try (ReadOptions once = new ReadOptions().setFillCache(false);
        RocksIterator iterator = db.newIterator(once)) {
      for (iterator.seekToFirst(); iterator.isValid(); iterator.next()) {
        iterator.key(buffer);
        keys++;
      }
      iterator.status();
    }
    return keys;
  }

  void flush() throws RocksDBException {
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
      db.flush(flush);
    }
  }

  RocksDB raw() {
    return db;
  }

  @Override
  public void close() {
    db.close();
    reads.close();
    writes.close();
    options.close();
  }
}
