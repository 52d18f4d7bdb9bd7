package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.BenchException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Evenly spaced entries of a scan whose length is not known in advance. */
final class KeySample implements Consumer<RocksIterator> {
  private static final int MAX_SIZE = 1 << 20;

  private List<Lookups.Known> stored = new ArrayList<>();
  private long seen;
  private long stride = 1;

  @Override
  public void accept(RocksIterator entry) {
    if (seen++ % stride == 0) {
      stored.add(new Lookups.Known(entry.key(), entry.value()));
    }
    if (stored.size() == MAX_SIZE) {
      stored =
          IntStream.range(0, MAX_SIZE / 2)
              .mapToObj(i -> stored.get(2 * i))
              .collect(Collectors.toCollection(ArrayList::new));
      stride *= 2;
    }
  }

  long seen() {
    return seen;
  }

  /**
   * Pairs each key with an absent neighbour: the key with as few zero bytes appended as will do.
   */
  LookupSource lookups(StoredRocks db, long seed) throws RocksDBException {
    List<Lookups.Known> absent = new ArrayList<>();
    for (Lookups.Known entry : stored) {
      BenchException.throwIfInterrupted();
      byte[] key = entry.key();
      do {
        key = Arrays.copyOf(key, key.length + 1);
      } while (db.get(key) != null);
      absent.add(new Lookups.Known(key, null));
    }
    return LookupSource.of(stored, absent, seed);
  }
}
