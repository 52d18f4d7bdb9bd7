package io.bloomgate.kafka;

import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.internals.WrappedStateStore;

/**
 * One of Kafka's RocksDB stores, with a gate that opens, commits and closes with it. It lies below
 * the record cache and the changelog, so it sees exactly what RocksDB sees.
 *
 * <p>Kafka's own base class forwards the rest, such as offsets, positions, and the {@code flush} of
 * versions before 4.3. It comes with the application's Kafka, so it has that version's methods.
 *
 * <p>The subclasses keep Kafka's marker interfaces, without which it would strip timestamps and
 * headers. Their factories return the store's interface rather than their own class. Otherwise the
 * JVM's verifier would load the subclass for headers, also on a version that lacks its marker.
 */
abstract class GatedStore<S extends StateStore, G extends StoreGate>
    extends WrappedStateStore<S, Bytes, byte[]> {
  final G gate;
  private final String metricsScope;

  GatedStore(S backend, G gate, String metricsScope) {
    super(backend);
    this.gate = gate;
    this.metricsScope = metricsScope;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    RestoreInterceptor interceptor = new RestoreInterceptor(context, gate);
    wrapped().init(interceptor.context(), root);
    String name = "State store " + name() + " of task " + context.taskId();
    try {
      interceptor.requireIntercepting();
      gate.open(name);
    } catch (UngatedException e) {
      e.warn(name);
      return;
    }
    GateMetrics.register(context, metricsScope, name(), gate);
  }

  /** Overrides a deprecated method of 3.9, which would open the store without its gate. */
  public void init(ProcessorContext context, StateStore root) {
    init((StateStoreContext) context, root);
  }

  @Override
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    gate.commit(() -> wrapped().commit(changelogOffsets));
  }

  @Override
  public void close() {
    gate.close();
    wrapped().close();
  }
}
