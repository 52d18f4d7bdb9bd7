package io.bloomgate.kafka;

import io.bloomgate.internal.generation.Generations;
import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.processor.StateStore;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TimeSegment} for each of the RocksDB instances that a window store has now.
 *
 * <p>Kafka makes and drops them within writes, by rules that differ a little between versions.
 * Those rules are not repeated here. Instead the list follows Kafka's own map, after the write.
 *
 * <p>Until it has, a new time segment could show a key that no filter has. So before any write to a
 * time that the list lacks, the list is marked as incomplete, and lookups pass through. Only other
 * threads can notice that. If anything is thrown, the mark stays until a later write clears it.
 *
 * <p>Lookups and statistics take no lock. All else needs the write lock.
 */
final class TimeSegments {
  final Generations<TimeSegment> generations = new Generations<>();

  private final String name;
  private final WindowInternals store;
  private final long interval;
  private final StoreGate gate;
  private final SegmentsFactory factory;

  /** Shared by all filters, so that a lookup hashes its key once. */
  private final long seed;

  private volatile boolean complete;
  private boolean ungated;

  TimeSegments(
      String name, WindowInternals store, long interval, StoreGate gate, SegmentsFactory factory) {
    this.name = name;
    this.store = store;
    this.interval = interval;
    this.gate = gate;
    this.factory = factory;
    this.seed = factory.environment().newSeed();
  }

  /** Takes up the time segments that are there, and leaves their scans to the upkeep. */
  void start() {
    follow(false);
  }

  /** Returns the list for a lookup, the newest first, or null if that must pass through. */
  @Nullable List<TimeSegment> forLookup() {
    if (!complete) {
      return null;
    }
    List<TimeSegment> parts = generations.parts();
    // Asked again, since close() empties the list while the store still has its keys.
    return complete ? parts : null;
  }

  /** Returns the time segment for that time, or null if the list has none. */
  private @Nullable TimeSegment at(long time) {
    long id = time / interval;
    List<TimeSegment> parts = generations.parts();
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).id == id) {
        return parts.get(i);
      }
    }
    return null;
  }

  /** As {@link #at}, for a write. With null, its key need not be added: a scan will find it. */
  @Nullable TimeSegment beforeWrite(long time) {
    TimeSegment part = at(time);
    if (part == null) {
      complete = false;
    }
    return part;
  }

  void afterWrite() {
    if (complete) {
      dropExpired();
    } else if (!ungated) {
      follow(true);
    }
  }

  private void follow(boolean justMade) {
    // Taken before the expired ones go, which after a jump in time may be all.
    List<TimeSegment> before = generations.parts();
    dropExpired();
    int newer = 0;
    try {
      for (Map.Entry<Long, StateStore> entry : store.timeSegments().descendingMap().entrySet()) {
        long id = entry.getKey();
        if (at(id * interval) == null) {
          TimeSegment part = create(id, entry.getValue());
          if (justMade) {
            // One that a late record has made will get few keys.
            boolean late = !before.isEmpty() && id < before.get(0).id;
            part.filterAtOnce(late ? 0 : Generations.keysAfter(before));
          }
          part.segments().start();
          generations.add(newer, part);
        }
        newer++;
      }
      complete = true;
    } catch (UngatedException e) {
      close();
      e.warn(name);
    }
  }

  private TimeSegment create(long id, StateStore rocksDb) throws UngatedException {
    StoreInternals internals = StoreInternals.of(rocksDb);
    if (internals.transactional() != store.transactional()) {
      throw StoreInternals.unknown("only a part of it is transactional");
    }
    StoreKeys keys = new StoreKeys(internals, gate.writeLock, () -> uncommittedIn(id));
    String partName = name + ", time segment " + rocksDb.name();
    return new TimeSegment(id, keys, source -> factory.forTimeSegment(partName, source, seed));
  }

  private List<byte[]> uncommittedIn(long id) {
    List<byte[]> keys = gate.uncommitted.copy();
    keys.removeIf(stored -> WindowKeys.time(stored) / interval != id);
    return keys;
  }

  /** Kafka drops the oldest first, and never makes one again that it has dropped. */
  private void dropExpired() {
    List<TimeSegment> parts = generations.parts();
    for (int i = parts.size() - 1; i >= 0 && !parts.get(i).keys.isOpen(); i--) {
      generations.removeOldest().close();
    }
  }

  /** Passes every lookup through from now on, and returns once no scan uses RocksDB. */
  void close() {
    complete = false;
    ungated = true;
    while (!generations.parts().isEmpty()) {
      generations.removeOldest().close();
    }
  }
}
