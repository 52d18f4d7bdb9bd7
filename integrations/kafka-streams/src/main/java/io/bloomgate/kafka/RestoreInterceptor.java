package io.bloomgate.kafka;

import io.bloomgate.kafka.Internals.UngatedException;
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
 * The context that the backend is given. Restoration and standbys write through a callback that the
 * backend registers, and not through {@code put}, so this leads that callback through the gate.
 */
final class RestoreWatch implements StateStoreContext {
  private final StateStoreContext context;
  private final StoreGate gate;
  private boolean watching;

  RestoreWatch(StateStoreContext context, StoreGate gate) {
    this.context = context;
    this.gate = gate;
  }

  /** Throws unless the backend has registered a callback of the one type that is known. */
  void requireWatching() throws UngatedException {
    if (!watching) {
      throw Internals.unknown("its restore callback is of an unknown type");
    }
  }

  @Override
  public void register(StateStore store, StateRestoreCallback restore) {
    context.register(store, watched(restore));
  }

  @Override
  public void register(StateStore store, StateRestoreCallback restore, CommitCallback commit) {
    context.register(store, watched(restore), commit);
  }

  private StateRestoreCallback watched(StateRestoreCallback restore) {
    try {
      if (restore instanceof RecordBatchingStateRestoreCallback batching) {
        RecordBatchingStateRestoreCallback watched =
            records -> gate.restore(records, () -> batching.restoreBatch(records));
        watching = true;
        return watched;
      }
    } catch (LinkageError typeHasChanged) {
      watching = false;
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
