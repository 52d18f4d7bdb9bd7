package org.apache.kafka.streams.state.internals;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.kafka.GatedStores;
import io.bloomgate.kafka.support.Metrics;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.platform.commons.support.ReflectionSupport;

/** Kafka's own tests of a store. In its package, to reach the methods that they leave open. */
class GatedContractTest {
  private static final String BEFORE_TRANSACTIONS = "(3\\.|4\\.[0-3]\\.).*";

  @Nested
  class Direct extends Contract {}

  @Nested
  @DisabledIfSystemProperty(named = "kafka.runtime", matches = BEFORE_TRANSACTIONS)
  class Transactional extends Contract {
    @Override
    boolean transactional() {
      return true;
    }
  }

  @Nested
  class Windows extends WindowContract {}

  @Nested
  @DisabledIfSystemProperty(named = "kafka.runtime", matches = BEFORE_TRANSACTIONS)
  class TransactionalWindows extends WindowContract {
    @Override
    boolean transactional() {
      return true;
    }
  }

  abstract static class WindowContract extends AbstractWindowBytesStoreTest {
    /** Returns a store that gets a lookup as it opens, so that each time segment has a filter. */
    @Override
    @SuppressWarnings("unchecked")
    <K, V> WindowStore<K, V> buildWindowStore(
        long retention, long size, boolean duplicates, Serde<K> keys, Serde<V> values) {
      WindowStore<K, V> store =
          Stores.windowStoreBuilder(
                  GatedStores.persistentWindowStore(
                      "windows", Duration.ofMillis(retention), Duration.ofMillis(size), duplicates),
                  keys,
                  values)
              .build();
      var logged = (WrappedStateStore<?, ?, ?>) ((WrappedStateStore<?, ?, ?>) store).wrapped();
      var gated = (WindowStore<Bytes, byte[]>) logged.wrapped();
      InvocationHandler withFirstLookup =
          (proxy, method, arguments) -> {
            Object result =
                ReflectionSupport.invokeMethod(
                    method, store, arguments == null ? new Object[0] : arguments);
            if (method.getName().equals("init")) {
              assertThat(gated.fetch(Bytes.wrap(new byte[99]), 0)).isNull();
              Metrics metrics = new Metrics(context.metrics()::metrics);
              assertThat(metrics.sum("skipped-total") + metrics.sum("segments")).isPositive();
              metrics.awaitFilters();
            }
            return result;
          };
      return (WindowStore<K, V>)
          Proxy.newProxyInstance(
              getClass().getClassLoader(), new Class<?>[] {WindowStore.class}, withFirstLookup);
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
