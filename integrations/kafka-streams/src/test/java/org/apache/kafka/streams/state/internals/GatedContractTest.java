package org.apache.kafka.streams.state.internals;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.kafka.GatedStores;
import io.bloomgate.kafka.support.Metrics;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Nested;

/** Kafka's own tests of a key-value store. In its package, to reach {@code transactional}. */
class GatedContractTest {
  @Nested
  class Direct extends Contract {}

  @Nested
  class Transactional extends Contract {
    @Override
    boolean transactional() {
      return true;
    }
  }

  abstract static class Contract extends AbstractKeyValueStoreTest {
    /** Returns a store whose filter is in use, or the tests would only see Kafka's store. */
    @Override
    @SuppressWarnings("unchecked")
    protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
      KeyValueStore<K, V> created =
          Stores.keyValueStoreBuilder(
                  GatedStores.persistentKeyValueStore("my-store"),
                  (Serde<K>) context.keySerde(),
                  (Serde<V>) context.valueSerde())
              .build();
      created.init(context, created);
      assertThat(created.get((K) Integer.valueOf(-1))).isNull();
      Metrics metrics = new Metrics(context.metrics()::metrics);
      metrics.awaitFilters();
      assertThat(metrics.sum("filtered-segments")).isOne();
      return created;
    }
  }
}
