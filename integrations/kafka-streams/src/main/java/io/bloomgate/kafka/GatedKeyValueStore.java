package io.bloomgate.kafka;

import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.jspecify.annotations.Nullable;

/** Kafka's key-value store, whose lookups and writes go through a {@link KeyValueGate}. */
sealed class GatedKeyValueStore extends GatedStore<KeyValueStore<Bytes, byte[]>, KeyValueGate>
    implements KeyValueStore<Bytes, byte[]> {

  private GatedKeyValueStore(
      KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
    super(backend, new KeyValueGate(backend, factory), metricsScope);
  }

  static KeyValueStore<Bytes, byte[]> of(
      KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
    if (KafkaVersion.hasHeaders() && backend instanceof HeadersBytesStore) {
      return new WithHeaders(backend, metricsScope, factory);
    }
    return backend instanceof TimestampedBytesStore
        ? new Timestamped(backend, metricsScope, factory)
        : new GatedKeyValueStore(backend, metricsScope, factory);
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
  public ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel isolationLevel) {
    return new GatedKeyValueView(wrapped().readOnly(isolationLevel), gate);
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

  private static final class Timestamped extends GatedKeyValueStore
      implements TimestampedBytesStore {
    Timestamped(
        KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
      super(backend, metricsScope, factory);
    }
  }

  private static final class WithHeaders extends GatedKeyValueStore implements HeadersBytesStore {
    WithHeaders(
        KeyValueStore<Bytes, byte[]> backend, String metricsScope, SegmentsFactory factory) {
      super(backend, metricsScope, factory);
    }
  }
}
