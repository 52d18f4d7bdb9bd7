package io.bloomgate.kafka;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's window store, whose lookups and writes go through a {@link WindowGate}. The methods that
 * take an {@code Instant} are the interface's, which call the ones here.
 */
sealed class GatedWindowStore extends GatedStore<WindowStore<Bytes, byte[]>, WindowGate>
    implements WindowStore<Bytes, byte[]> {

  private GatedWindowStore(
      WindowStore<Bytes, byte[]> backend, WindowGate gate, String metricsScope) {
    super(backend, gate, metricsScope);
  }

  static WindowStore<Bytes, byte[]> of(
      WindowStore<Bytes, byte[]> backend, WindowGate gate, String metricsScope) {
    if (KafkaVersion.hasHeaders() && backend instanceof HeadersBytesStore) {
      return new WithHeaders(backend, gate, metricsScope);
    }
    return backend instanceof TimestampedBytesStore
        ? new Timestamped(backend, gate, metricsScope)
        : new GatedWindowStore(backend, gate, metricsScope);
  }

  @Override
  public void put(Bytes key, byte @Nullable [] value, long time) {
    gate.put(key, value, time);
  }

  @Override
  public byte @Nullable [] fetch(Bytes key, long time) {
    return gate.get(key, time, wrapped());
  }

  @Override
  public WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
    Fetch fetch = gate.probe(key, from, to);
    return fetch == null
        ? EmptyIterator.OF_TIMES
        : fetch.answered(wrapped().fetch(key, fetch.from(), fetch.to()));
  }

  /** Sliding windows look for one key in this way. */
  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      Bytes keyFrom, Bytes keyTo, long from, long to) {
    Fetch fetch = gate.probe(keyFrom, keyTo, from, to);
    return fetch == null
        ? EmptyIterator.OF_WINDOWS
        : fetch.answered(wrapped().fetch(keyFrom, keyTo, fetch.from(), fetch.to()));
  }

  @Override
  public WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
    Fetch fetch = gate.probe(key, from, to);
    return fetch == null
        ? EmptyIterator.OF_TIMES
        : fetch.answered(wrapped().backwardFetch(key, fetch.from(), fetch.to()));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      Bytes keyFrom, Bytes keyTo, long from, long to) {
    Fetch fetch = gate.probe(keyFrom, keyTo, from, to);
    return fetch == null
        ? EmptyIterator.OF_WINDOWS
        : fetch.answered(wrapped().backwardFetch(keyFrom, keyTo, fetch.from(), fetch.to()));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
    return wrapped().fetchAll(from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
    return wrapped().backwardFetchAll(from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
    return wrapped().all();
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
    return wrapped().backwardAll();
  }

  @Override
  public ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel isolationLevel) {
    return new GatedWindowView(wrapped().readOnly(isolationLevel), gate);
  }

  private static sealed class Timestamped extends GatedWindowStore
      implements TimestampedBytesStore {
    Timestamped(WindowStore<Bytes, byte[]> backend, WindowGate gate, String metricsScope) {
      super(backend, gate, metricsScope);
    }
  }

  private static final class WithHeaders extends Timestamped implements HeadersBytesStore {
    WithHeaders(WindowStore<Bytes, byte[]> backend, WindowGate gate, String metricsScope) {
      super(backend, gate, metricsScope);
    }
  }
}
