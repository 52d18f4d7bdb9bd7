package io.bloomgate.bench.contender;

import io.bloomgate.Codec;
import org.rocksdb.RocksDBException;

/** An open contender that can be written to. */
public interface Database extends Finder {
  /** Puts the entries one by one. */
  void put(byte[][] keys, byte[][] values) throws RocksDBException;

  /** Returns single calls for one thread, with keys of this codec and values of one size. */
  <K> Client<K> client(Codec<K> keys, int valueBytes);

  /** Waits until the filters in front of RocksDB have caught up with the writes. */
  default void awaitFilters() {}
}
