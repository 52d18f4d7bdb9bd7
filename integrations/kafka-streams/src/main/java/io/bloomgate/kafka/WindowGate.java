package io.bloomgate.kafka;

import static java.util.Objects.requireNonNull;

import io.bloomgate.GateStats;
import io.bloomgate.ScanStats;
import io.bloomgate.internal.BulkAdds;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** The filters in front of one window store: the path of every lookup and write. */
final class WindowGate extends StoreGate {
  private final WindowStore<Bytes, byte[]> backend;
  private final long interval;
  private final SegmentsFactory factory;

  // Written under the lock.
  private String name = "";
  private volatile @Nullable WindowInternals internals;
  private volatile @Nullable TimeSegments segments;

  /** The {@code interval} is the length of a time segment, in milliseconds. */
  WindowGate(WindowStore<Bytes, byte[]> backend, long interval, SegmentsFactory factory) {
    this.backend = backend;
    this.interval = interval;
    this.factory = factory;
  }

  @Override
  void open(String name) throws UngatedException {
    synchronized (writeLock) {
      this.name = name;
      internals = WindowInternals.of(backend, interval);
    }
  }

  /** Returns null before the first lookup. */
  @Nullable TimeSegments segments() {
    return segments;
  }

  @Override
  @Nullable GateStats stats() {
    TimeSegments current = segments;
    return current == null ? null : current.generations.stats(ScanStats.NONE);
  }

  private @Nullable TimeSegments segmentsForLookup() {
    TimeSegments current = segments;
    return current != null || internals == null ? current : start();
  }

  private @Nullable TimeSegments start() {
    synchronized (writeLock) {
      WindowInternals store = internals;
      if (segments == null && store != null) {
        TimeSegments created = new TimeSegments(name, store, interval, this, factory);
        segments = created;
        created.start();
      }
      return segments;
    }
  }

  /**
   * Asks the filters of the time segments from {@code from} to {@code to}. Returns null if they all
   * lack the key, and then takes no lock and allocates nothing.
   */
  @Nullable Fetch probe(Bytes key, long from, long to) {
    byte[] bytes = requireNonNull(key, NULL_KEY).get();
    TimeSegments current = segmentsForLookup();
    if (current == null) {
      return Fetch.passedThrough(null, from, to);
    }
    List<TimeSegment> parts = current.forLookup();
    if (parts == null) {
      return Fetch.passedThrough(current.generations, from, to);
    }
    long firstId = from / interval;
    long lastId = to / interval;
    long hash = parts.isEmpty() ? 0 : parts.get(0).segments().hash(bytes);
    for (int i = 0; i < parts.size(); i++) {
      TimeSegment part = parts.get(i);
      if (firstId <= part.id && part.id <= lastId) {
        part.segments().prefetch(bytes, hash);
      }
    }
    Fetch fetch = null;
    for (int i = 0; i < parts.size(); i++) {
      TimeSegment part = parts.get(i);
      if (firstId <= part.id && part.id <= lastId) {
        Probe probe = part.segments().probe(bytes, hash, Segments.NOW);
        if (probe != Probe.ABSENT) {
          fetch = fetch != null ? fetch : new Fetch(current.generations, from, to);
          fetch.include(part, probe, interval);
        }
      }
    }
    if (fetch == null) {
      current.generations.count(false, true, false);
    }
    return fetch;
  }

  /** As {@link #probe}, for a range of keys. Only a range of one key is judged, or counted. */
  @Nullable Fetch probe(@Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return keyFrom != null && keyFrom.equals(keyTo)
        ? probe(keyFrom, from, to)
        : Fetch.passedThrough(null, from, to);
  }

  byte @Nullable [] get(Bytes key, long time, ReadOnlyWindowStore<Bytes, byte[]> view) {
    Fetch fetch = probe(key, time, time);
    if (fetch == null) {
      return null;
    }
    byte[] value;
    if (fetch.mayMoveKey()) {
      synchronized (writeLock) {
        value = view.fetch(key, time);
      }
    } else {
      value = view.fetch(key, time);
    }
    fetch.answered(value != null);
    return value;
  }

  void put(Bytes key, byte @Nullable [] value, long time) {
    byte[] bytes = requireNonNull(key, NULL_KEY).get();
    synchronized (writeLock) {
      WindowInternals store = internals;
      if (value != null && store != null && store.transactional()) {
        uncommitted.add(WindowKeys.stored(bytes, time));
      }
      TimeSegments current = segments;
      // Even a delete makes its time segment.
      TimeSegment part = current == null ? null : current.beforeWrite(time);
      if (part != null && value != null) {
        part.segments().add(bytes, part.segments().hash(bytes), value.length);
      }
      backend.put(key, value, time);
      if (current != null) {
        current.afterWrite();
      }
    }
  }

  @Override
  void restore(Collection<ConsumerRecord<byte[], byte[]>> records, Runnable write) {
    synchronized (writeLock) {
      TimeSegments current = segments;
      if (current != null) {
        announce(current, records);
      }
      write.run();
      if (current != null) {
        current.afterWrite();
      }
    }
  }

  private static void announce(
      TimeSegments current, Collection<ConsumerRecord<byte[], byte[]>> records) {
    BulkAdds restored = new BulkAdds();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      byte[] stored = record.key();
      TimeSegment part = current.beforeWrite(WindowKeys.time(stored));
      if (part != null && record.value() != null) {
        long hash = part.hashOfStored(stored, stored.length);
        restored.add(part.segments(), stored, hash, record.value().length);
      }
    }
    restored.flush();
  }

  @Override
  void dropFilters() {
    TimeSegments current = segments;
    if (current != null) {
      current.close();
    }
    segments = null;
    internals = null;
  }
}
