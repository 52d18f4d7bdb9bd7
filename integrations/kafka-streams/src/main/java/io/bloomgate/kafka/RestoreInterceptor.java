package io.bloomgate.kafka;

import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.io.File;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;

/**
 * The context that Kafka's store is given in place of the real one. Restoration and standbys do not
 * call {@code put}, but a callback that the store registers with its context. This wraps that
 * callback, so that its keys reach the gate first.
 */
final class RestoreInterceptor implements StateStoreContext {
  private final StateStoreContext context;
  private final StoreGate gate;
  private boolean intercepting;

  RestoreInterceptor(StateStoreContext context, StoreGate gate) {
    this.context = context;
    this.gate = gate;
  }

  /** Throws unless the backend has registered a callback of the one type that is known. */
  void requireIntercepting() throws UngatedException {
    if (!intercepting) {
      throw StoreInternals.unknown("its restore callback is of an unknown type");
    }
  }

  @Override
  public void register(StateStore store, StateRestoreCallback restore) {
    context.register(store, intercepted(restore));
  }

  @Override
  public void register(StateStore store, StateRestoreCallback restore, CommitCallback commit) {
    context.register(store, intercepted(restore), commit);
  }

  private StateRestoreCallback intercepted(StateRestoreCallback restore) {
    try {
      if (restore instanceof RecordBatchingStateRestoreCallback batching) {
        RecordBatchingStateRestoreCallback intercepted =
            records -> gate.restore(records, () -> batching.restoreBatch(records));
        intercepting = true;
        return intercepted;
      }
    } catch (LinkageError typeHasChanged) {
      intercepting = false;
    }
    return restore;
  }

  @Override
  public String applicationId() {
    return context.applicationId();
  }

  @Override
  public TaskId taskId() {
    return context.taskId();
  }

  @Override
  public Optional<RecordMetadata> recordMetadata() {
    return context.recordMetadata();
  }

  @Override
  public Serde<?> keySerde() {
    return context.keySerde();
  }

  @Override
  public Serde<?> valueSerde() {
    return context.valueSerde();
  }

  @Override
  public File stateDir() {
    return context.stateDir();
  }

  @Override
  public StreamsMetrics metrics() {
    return context.metrics();
  }

  @Override
  public Map<String, Object> appConfigs() {
    return context.appConfigs();
  }

  @Override
  public Map<String, Object> appConfigsWithPrefix(String prefix) {
    return context.appConfigsWithPrefix(prefix);
  }
}
