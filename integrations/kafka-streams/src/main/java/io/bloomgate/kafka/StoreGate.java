package io.bloomgate.kafka;

import static java.util.Objects.requireNonNull;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.Probe;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The segments in front of one store: the path of every lookup and write.
 *
 * <p>Segments exist from the first lookup until the store closes. A restoration, a standby and a
 * store that is only written therefore cost no scan and no memory, and no filter outlives the files
 * that Kafka may wipe or replace while a store is closed.
 *
 * <p>No rebuild misses a write, because a scan reports the keys of open writes. Kafka writes to a
 * store from one thread at a time, so one lock is enough for that. A write holds it from before its
 * key is added until RocksDB or the list of uncommitted keys has the key, and a scan takes its view
 * of both under the same lock. So either a write is in that view, or it adds its key after the
 * rebuild has started its log.
 */
final class StoreGate {
  private static final String NULL_KEY = "key cannot be null";

  private final KeyValueStore<Bytes, byte[]> backend;
  private final SegmentsFactory factory;
  private final Object writeLock = new Object();

  // Written under the lock.
  private String name = "";
  private volatile @Nullable StoreKeys keys;
  private volatile @Nullable Segments segments;

  StoreGate(KeyValueStore<Bytes, byte[]> backend, SegmentsFactory factory) {
    this.backend = backend;
    this.factory = factory;
  }

  /** Until this is called, and again after {@link #close}, everything passes through. */
  void open(String name, StoreInternals internals) {
    synchronized (writeLock) {
      this.name = name;
      keys = new StoreKeys(internals, writeLock);
    }
  }

  /** Returns null before the first lookup. */
  @Nullable Segments segments() {
    return segments;
  }

  private @Nullable Segments segmentsForLookup() {
    Segments current = segments;
    return current != null || keys == null ? current : start();
  }

  private @Nullable Segments start() {
    synchronized (writeLock) {
      StoreKeys source = keys;
      if (segments == null && source != null) {
        Segments created = factory.create(name, source);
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
   * Runs a read of the backend. In a store that is changing its format, a read deletes the key from
   * the old column family and then puts it in the new one. No scan may start in between.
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
      announcePut(key, value);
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
        announcePut(requireNonNull(entry.key, NULL_KEY), entry.value);
      }
      backend.putAll(entries);
    }
  }

  /** Runs a write of changelog records, which goes straight to RocksDB even in a transaction. */
  void restore(Collection<ConsumerRecord<byte[], byte[]>> records, Runnable write) {
    synchronized (writeLock) {
      for (ConsumerRecord<byte[], byte[]> record : records) {
        announce(record.key(), record.value());
      }
      write.run();
    }
  }

  private void announcePut(Bytes key, byte @Nullable [] value) {
    StoreKeys source = keys;
    if (source != null && value != null) {
      source.written(key.get());
    }
    announce(key.get(), value);
  }

  private void announce(byte[] key, byte @Nullable [] value) {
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

  void commit(Map<TopicPartition, Long> changelogOffsets) {
    synchronized (writeLock) {
      backend.commit(changelogOffsets);
      StoreKeys source = keys;
      if (source != null) {
        source.committed();
      }
    }
  }

  /** Drops the segments, and returns once no scan uses RocksDB. */
  void close() {
    StoreKeys source;
    synchronized (writeLock) {
      Segments current = segments;
      if (current != null) {
        current.close();
      }
      segments = null;
      source = keys;
      keys = null;
    }
    // Outside the lock, for which a scan may be waiting.
    if (source != null) {
      source.close();
    }
  }
}
