package io.bloomgate.kafka;

import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * What an interactive query reads. The filters hold both committed and uncommitted keys, so they
 * serve either isolation level.
 */
final class GatedKeyValueView implements ReadOnlyKeyValueStore<Bytes, byte[]> {
  private final ReadOnlyKeyValueStore<Bytes, byte[]> backend;
  private final KeyValueGate gate;

  GatedKeyValueView(ReadOnlyKeyValueStore<Bytes, byte[]> backend, KeyValueGate gate) {
    this.backend = backend;
    this.gate = gate;
  }

  @Override
  public byte @Nullable [] get(Bytes key) {
    return gate.get(key, backend);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
    return backend.range(from, to);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseRange(Bytes from, Bytes to) {
    return backend.reverseRange(from, to);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> all() {
    return backend.all();
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseAll() {
    return backend.reverseAll();
  }

  @Override
  public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(
      P prefix, S serializer) {
    return backend.prefixScan(prefix, serializer);
  }

  @Override
  public long approximateNumEntries() {
    return backend.approximateNumEntries();
  }
}
