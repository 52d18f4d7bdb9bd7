package io.bloomgate.bench.contender;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.bench.data.Lookups;
import java.util.Optional;
import org.rocksdb.RocksDBException;

/**
 * An open contender. Calls take many keys and each implementation has its own loop, so that the JIT
 * compiles each loop for one contender, and the virtual call is paid once for many operations.
 */
public interface Database extends AutoCloseable {
  /** Gets the keys of steps {@code [from, to)} one by one, and checks each answer. */
  void lookUp(Lookups lookups, int from, int to) throws RocksDBException;

  /** Puts the entries one by one. */
  void put(byte[][] keys, byte[][] values) throws RocksDBException;

  /** Returns single calls for one thread, with keys of this codec and values of one size. */
  <K> Client<K> client(Codec<K> keys, int valueBytes);

  /** Waits until the filters in front of RocksDB have caught up with the writes. */
  default void awaitFilters() {}

  /** Returns the memory of the filters in front of RocksDB. */
  default long frontFilterBytes() {
    return 0;
  }

  /** Returns the statistics of the gate, if there is one. */
  default Optional<GateStats> gateStats() {
    return Optional.empty();
  }

  @Override
  void close();
}
