package io.bloomgate.bench.integrations;

import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Options;

/** RocksDB's settings, which both sides of a comparison share. */
public enum KafkaTuning {
  DEFAULT,
  TUNED;

  Properties config(String application, Path stateDirectory, boolean windows) {
    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, application);
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:1");
    config.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory.toString());
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    if (this == TUNED) {
      config.put(
          StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG,
          windows ? ForFetches.class : ForMisses.class);
    }
    return config;
  }

  /**
   * Kafka leaves the oldest and largest files without a Bloom filter, and memtables too. This gives
   * them one, with as many bits a key as RocksDB's default and a gate have together.
   */
  public static class ForMisses implements RocksDBConfigSetter {
    private final BloomFilter filter = new BloomFilter(22);

    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
      BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
      options.setTableFormatConfig(table.setFilterPolicy(filter));
      options.setOptimizeFiltersForHits(false);
      options.setMemtablePrefixBloomSizeRatio(0.05);
      options.setMemtableWholeKeyFiltering(true);
    }

    @Override
    public void close(String store, Options options) {
      filter.close();
    }
  }

  /**
   * A fetch is a range scan, which only a filter of prefixes can spare a file. That needs record
   * keys of one length, and a topology that scans no range of several keys.
   */
  public static final class ForFetches extends ForMisses {
    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
      super.setConfig(store, options, configs);
      BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
      options.setTableFormatConfig(table.setWholeKeyFiltering(false));
      options.setMemtableWholeKeyFiltering(false);
      options.useFixedLengthPrefixExtractor(KafkaBenchmark.key(0).length());
    }
  }
}
