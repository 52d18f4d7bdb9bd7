package io.bloomgate.bench.contender;

import io.bloomgate.Codec;
import org.rocksdb.RocksDBException;

/** An open store: Bloomgate's, or one of its peers. */
public interface Engine extends AutoCloseable {

  /** Returns the calls for one thread, with keys of this codec and values up to this size. */
  <K> Client<K> client(Codec<K> keys, int valueBytes);

  /** Waits until the filters in front of RocksDB have caught up with the writes. */
  default void awaitFilters() {}

  /** Returns one of RocksDB's numeric properties. */
  long property(String name) throws RocksDBException;

  /** Opens the directory of this closed engine again, without waiting for its filters. */
  Engine reopen() throws Exception;

  /** Closing twice is harmless. */
  @Override
  void close();
}
