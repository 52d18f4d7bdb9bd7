package io.bloomgate.bench.contender;

import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.HyperClockCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

/** The options of a peer, with the native objects that must live as long as they do. */
final class RocksOptions implements AutoCloseable {
  static final double USUAL_BLOOM_BITS = 10;
  static final double NO_BLOOM = 0;

  static {
    RocksDB.loadLibrary();
  }

  private final Natives natives = new Natives();
  private final Options options = natives.own(new Options());

  /**
   * Indexes and filters stay outside the block cache, where they are fastest and never evicted.
   * Without a filter policy RocksDB ignores the filters in its files, so one tree serves both ways.
   */
  RocksOptions(double bloomBits, Settings settings) {
    long cacheBytes = Settings.BLOCK_CACHE_BYTES + settings.cacheBytes();
    // RocksDB's recommended cache, sizing itself. It is a little faster than LRUCache on hot reads.
    HyperClockCache cache = natives.own(new HyperClockCache(cacheBytes, 0, -1, false));
    BlockBasedTableConfig table = new BlockBasedTableConfig().setBlockCache(cache);
    if (bloomBits != NO_BLOOM) {
      table.setFilterPolicy(natives.own(new BloomFilter(bloomBits)));
      options.setMemtableWholeKeyFiltering(true).setMemtablePrefixBloomSizeRatio(0.02);
    }
    options
        .setCreateIfMissing(true)
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setTableFormatConfig(table)
        .setUseDirectReads(settings.directReads());
    if (settings.statistics() != null) {
      options.setStatistics(settings.statistics());
    }
  }

  Options get() {
    return options;
  }

  @Override
  public void close() {
    natives.close();
  }
}
