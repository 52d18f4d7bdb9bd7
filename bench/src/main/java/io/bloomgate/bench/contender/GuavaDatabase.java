package io.bloomgate.bench.contender;

import com.google.common.hash.BloomFilter;
import io.bloomgate.Codec;
import io.bloomgate.bench.data.Lookups;
import org.rocksdb.RocksDBException;

/** The usual home-made gate: one Guava filter, sized in advance, in front of RocksDB. */
final class GuavaDatabase implements Database {
  private final BloomFilter<byte[]> filter;
  private final RocksDatabase rocks;

  GuavaDatabase(BloomFilter<byte[]> filter, RocksDatabase rocks) {
    this.filter = filter;
    this.rocks = rocks;
  }

  @Override
  public void lookUp(Lookups lookups, int from, int to) throws RocksDBException {
    RocksGets gets = rocks.gets();
    byte[] buffer = gets.bufferFor(lookups);
    for (int step = from; step < to; step++) {
      if (filter.mightContain(lookups.key(step))) {
        gets.lookUp(lookups, step, buffer);
      } else {
        lookups.checkAbsent(step);
      }
    }
  }

  @Override
  public void put(byte[][] keys, byte[][] values) throws RocksDBException {
    for (byte[] key : keys) {
      filter.put(key);
    }
    rocks.put(keys, values);
  }

  @Override
  public <K> Client<K> client(Codec<K> keys, int valueBytes) {
    throw new UnsupportedOperationException("Guava's filter takes part in lookups alone");
  }

  @Override
  public long frontFilterBytes() {
    return filter.serializedSize();
  }

  @Override
  public void close() {
    rocks.close();
  }
}
