package io.bloomgate.kafka;

import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's RocksDB store, whose lookups and writes go through a {@link StoreGate}. It lies below the
 * record cache and the changelog, so it sees exactly what RocksDB sees. Offsets and positions are
 * left to the store that it wraps.
 */
sealed class GatedStore extends WrappedStateStore<KeyValueStore<Bytes, byte[]>, Bytes, byte[]>
    implements KeyValueStore<Bytes, byte[]> {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  final StoreGate gate;
  private final String metricsScope;

  private GatedStore(
      KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
    super(backend);
    this.gate = new StoreGate(backend, factory);
    this.metricsScope = metricsScope;
  }

  /** Keeps the marker interfaces, without which Kafka would strip timestamps and headers. */
  static GatedStore of(
      KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
    if (backend instanceof HeadersBytesStore) {
      return new WithHeaders(backend, metricsScope, factory);
    }
    return backend instanceof TimestampedBytesStore
        ? new Timestamped(backend, metricsScope, factory)
        : new GatedStore(backend, metricsScope, factory);
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    RestoreInterceptor interceptor = new RestoreInterceptor(context, gate);
    wrapped().init(interceptor, root);
    String name = "State store " + name() + " of task " + context.taskId();
    try {
      interceptor.requireIntercepting();
      gate.open(name, StoreInternals.of(wrapped()));
      GateMetrics.register(context, metricsScope, name(), gate);
    } catch (UngatedException e) {
      LOG.log(Level.WARNING, name + " passes every lookup through: " + e.getMessage());
    }
  }

  @Override
  public byte @Nullable [] get(Bytes key) {
    return gate.get(key, wrapped());
  }

  @Override
  public void put(Bytes key, byte @Nullable [] value) {
    gate.put(key, value);
  }

  @Override
  public byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
    return gate.putIfAbsent(key, value);
  }

  @Override
  public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
    gate.putAll(entries);
  }

  @Override
  public byte @Nullable [] delete(Bytes key) {
    return gate.delete(key);
  }

  @Override
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    gate.commit(changelogOffsets);
  }

  @Override
  public ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel isolationLevel) {
    return new GatedView(wrapped().readOnly(isolationLevel), gate);
  }

  /** Passes through, as the answer must come with the store's position at that very moment. */
  @Override
  public <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    return gate.read(() -> wrapped().query(query, bound, config));
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
    return wrapped().range(from, to);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseRange(Bytes from, Bytes to) {
    return wrapped().reverseRange(from, to);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> all() {
    return wrapped().all();
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseAll() {
    return wrapped().reverseAll();
  }

  @Override
  public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(
      P prefix, S serializer) {
    return wrapped().prefixScan(prefix, serializer);
  }

  @Override
  public long approximateNumEntries() {
    return wrapped().approximateNumEntries();
  }

  @Override
  public void close() {
    gate.close();
    wrapped().close();
  }

  private static final class Timestamped extends GatedStore implements TimestampedBytesStore {
    Timestamped(
        KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
      super(backend, metricsScope, factory);
    }
  }

  private static final class WithHeaders extends GatedStore implements HeadersBytesStore {
    WithHeaders(
        KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
      super(backend, metricsScope, factory);
    }
  }
}
