package io.bloomgate.kafka;

import static java.util.Objects.requireNonNull;

import io.bloomgate.GateStats;
import io.bloomgate.internal.BulkAdds;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** The segments in front of one key-value store: the path of every lookup and write. */
final class KeyValueGate extends StoreGate {
  private final KeyValueStore<Bytes, byte[]> backend;
  private final SegmentsFactory factory;

  // Written under the lock.
  private String name = "";
  private boolean transactional;
  private volatile @Nullable StoreKeys keys;
  private volatile @Nullable Segments segments;

  KeyValueGate(KeyValueStore<Bytes, byte[]> backend, SegmentsFactory factory) {
    this.backend = backend;
    this.factory = factory;
  }

  @Override
  void open(String name) throws UngatedException {
    StoreInternals internals = StoreInternals.of(backend);
    synchronized (writeLock) {
      this.name = name;
      transactional = internals.transactional();
      keys = new StoreKeys(internals, writeLock, uncommitted::copy);
    }
  }

  /** Returns null before the first lookup. */
  @Nullable Segments segments() {
    return segments;
  }

  @Override
  @Nullable GateStats stats() {
    Segments current = segments;
    return current == null ? null : current.stats();
  }

  private @Nullable Segments segmentsForLookup() {
    Segments current = segments;
    return current != null || keys == null ? current : start();
  }

  private @Nullable Segments start() {
    synchronized (writeLock) {
      StoreKeys source = keys;
      if (segments == null && source != null) {
        Segments created = factory.forKeys(name, source);
        segments = created;
        created.start();
      }
      return segments;
    }
  }

  byte @Nullable [] get(Bytes key, ReadOnlyKeyValueStore<Bytes, byte[]> view) {
    byte[] bytes = requireNonNull(key, NULL_KEY).get();
    Segments current = segmentsForLookup();
    if (current == null) {
      return read(() -> view.get(key));
    }
    Probe probe = current.probe(bytes, current.hash(bytes), Segments.NOW);
    if (probe == Probe.ABSENT) {
      return null;
    }
    byte[] value = read(() -> view.get(key));
    current.answered(probe, value != null, false);
    return value;
  }

  /**
   * Runs a read of the backend, under the lock if that may {@link StoreKeys#movedByReads move} a
   * key.
   */
  <T extends @Nullable Object> T read(Supplier<T> read) {
    StoreKeys source = keys;
    if (source != null && !source.movedByReads()) {
      return read.get();
    }
    synchronized (writeLock) {
      return read.get();
    }
  }

  void put(Bytes key, byte @Nullable [] value) {
    requireNonNull(key, NULL_KEY);
    synchronized (writeLock) {
      announce(key.get(), value);
      backend.put(key, value);
    }
  }

  byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
    synchronized (writeLock) {
      byte[] old = get(key, backend);
      if (old == null && value != null) {
        put(key, value);
      }
      return old;
    }
  }

  /** Writes the tombstone even for an absent key, since that also moves the store's position. */
  byte @Nullable [] delete(Bytes key) {
    synchronized (writeLock) {
      byte[] old = get(key, backend);
      put(key, null);
      return old;
    }
  }

  void putAll(List<KeyValue<Bytes, byte[]>> entries) {
    requireNonNull(entries, "entries cannot be null");
    synchronized (writeLock) {
      for (KeyValue<Bytes, byte[]> entry : entries) {
        requireNonNull(entry, "entry cannot be null");
        announce(requireNonNull(entry.key, NULL_KEY).get(), entry.value);
      }
      backend.putAll(entries);
    }
  }

  @Override
  void restore(Collection<ConsumerRecord<byte[], byte[]>> records, Runnable write) {
    synchronized (writeLock) {
      Segments current = segments;
      if (current != null) {
        BulkAdds restored = new BulkAdds();
        for (ConsumerRecord<byte[], byte[]> record : records) {
          byte[] key = record.key();
          if (record.value() != null) {
            restored.add(current, key, current.hash(key), record.value().length);
          } else {
            current.deleted(key, current.hash(key));
          }
        }
        restored.flush();
      }
      write.run();
    }
  }

  private void announce(byte[] key, byte @Nullable [] value) {
    if (transactional && value != null) {
      uncommitted.add(key);
    }
    Segments current = segments;
    if (current == null) {
      return;
    }
    if (value != null) {
      current.add(key, current.hash(key), value.length);
    } else {
      current.deleted(key, current.hash(key));
    }
  }

  @Override
  void dropFilters() {
    Segments current = segments;
    if (current != null) {
      current.close();
    }
    StoreKeys source = keys;
    if (source != null) {
      source.close();
    }
    segments = null;
    keys = null;
    transactional = false;
  }
}
