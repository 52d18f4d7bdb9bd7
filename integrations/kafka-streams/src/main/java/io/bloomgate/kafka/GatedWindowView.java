package io.bloomgate.kafka;

import java.time.Instant;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** What an interactive query of a window store reads, as {@link GatedKeyValueView}. */
final class GatedWindowView implements ReadOnlyWindowStore<Bytes, byte[]> {
  private final ReadOnlyWindowStore<Bytes, byte[]> backend;
  private final WindowGate gate;

  GatedWindowView(ReadOnlyWindowStore<Bytes, byte[]> backend, WindowGate gate) {
    this.backend = backend;
    this.gate = gate;
  }

  @Override
  public byte @Nullable [] fetch(Bytes key, long time) {
    return gate.get(key, time, backend);
  }

  @Override
  public WindowStoreIterator<byte[]> fetch(Bytes key, Instant from, Instant to) {
    Fetch fetch = gate.probe(key, from.toEpochMilli(), to.toEpochMilli());
    return fetch == null
        ? EmptyIterator.OF_TIMES
        : fetch.answered(backend.fetch(key, fetch.fromInstant(), fetch.toInstant()));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      Bytes keyFrom, Bytes keyTo, Instant from, Instant to) {
    Fetch fetch = gate.probe(keyFrom, keyTo, from.toEpochMilli(), to.toEpochMilli());
    return fetch == null
        ? EmptyIterator.OF_WINDOWS
        : fetch.answered(backend.fetch(keyFrom, keyTo, fetch.fromInstant(), fetch.toInstant()));
  }

  @Override
  public WindowStoreIterator<byte[]> backwardFetch(Bytes key, Instant from, Instant to) {
    Fetch fetch = gate.probe(key, from.toEpochMilli(), to.toEpochMilli());
    return fetch == null
        ? EmptyIterator.OF_TIMES
        : fetch.answered(backend.backwardFetch(key, fetch.fromInstant(), fetch.toInstant()));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      Bytes keyFrom, Bytes keyTo, Instant from, Instant to) {
    Fetch fetch = gate.probe(keyFrom, keyTo, from.toEpochMilli(), to.toEpochMilli());
    return fetch == null
        ? EmptyIterator.OF_WINDOWS
        : fetch.answered(
            backend.backwardFetch(keyFrom, keyTo, fetch.fromInstant(), fetch.toInstant()));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(Instant from, Instant to) {
    return backend.fetchAll(from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(Instant from, Instant to) {
    return backend.backwardFetchAll(from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
    return backend.all();
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
    return backend.backwardAll();
  }
}
