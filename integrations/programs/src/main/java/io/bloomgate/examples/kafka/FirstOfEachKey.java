package io.bloomgate.examples.kafka;

import io.bloomgate.kafka.GatedStores;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Forwards the first record of each key. For a new key, RocksDB is written but not read. */
public final class FirstOfEachKey implements FixedKeyProcessorSupplier<String, String, String> {
  public static final String STORE = "seen";

  @Override
  public Set<StoreBuilder<?>> stores() {
    return Set.of(
        Stores.keyValueStoreBuilder(
            GatedStores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.Long()));
  }

  @Override
  public FixedKeyProcessor<String, String, String> get() {
    return new ContextualFixedKeyProcessor<>() {
      @Override
      public void process(FixedKeyRecord<String, String> record) {
        KeyValueStore<String, Long> seen = context().getStateStore(STORE);
        if (seen.get(record.key()) == null) {
          seen.put(record.key(), record.timestamp());
          context().forward(record);
        }
      }
    };
  }
}
