package io.bloomgate.bench.contender;

import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.data.Lookups;
import java.util.List;
import java.util.Optional;
import org.rocksdb.RocksDBException;

/**
 * An open contender, as far as lookups go. A call takes many keys and each implementation has its
 * own loop, so that the JIT compiles each loop for one contender, and the virtual call is paid once
 * for many lookups.
 */
public interface Finder extends AutoCloseable {
  /** Gets the keys of steps {@code [from, to)} one by one, and checks each answer. */
  void lookUp(Lookups lookups, int from, int to) throws RocksDBException;

  /** Returns the memory of the filters in front of RocksDB. */
  default long frontFilterBytes() {
    return 0;
  }

  /** Returns the statistics of the gate, if there is one. */
  default Optional<GateStats> gateStats() {
    return Optional.empty();
  }

  /** Returns the segments of the gate, if there is one. */
  default List<SegmentInfo> segments() {
    return List.of();
  }

  @Override
  void close();
}
