package io.bloomgate.store.internal;

import io.bloomgate.internal.generation.Generations;
import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.expiry.ExpiryRecord;
import io.bloomgate.store.internal.expiry.StoreClock;
import io.bloomgate.store.internal.rocks.Durability;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps track of an expiring family's generations: which takes the writes, what each has been
 * given, and who still needs it. It stores that as an {@link ExpiryRecord}. Thread-safe.
 *
 * <p>The first write of each millisecond stores the record before its own entry. The WAL keeps that
 * order, and RocksDB syncs it before a flush counts. So whatever entries survive a crash, the
 * record covers their times and their deadlines.
 */
final class GenerationLog {
  /**
   * A generation takes the writes of this part of a window. So four hold a whole window, and the
   * WAL up to one more: five thirds of it in all.
   */
  private static final int SPANS_A_WINDOW = 3;

  /**
   * Creating and dropping a column family takes a few syncs, so it is done no more often than this.
   */
  private static final long MIN_SPAN_MILLIS = 250;

  /** Where the writes of one millisecond go, and when they expire. */
  record Stamp(long time, long deadline, Generation generation) {}

  final Generations<Generation> generations = new Generations<>();
  private final GatedFamily base;
  private final StoreClock clock;
  private final long durationMillis;

  private volatile @Nullable Stamp stamp;

  /**
   * When the newest generation should have been followed by the next, and a quarter span after
   * that.
   */
  private volatile long turnAt = Long.MAX_VALUE;

  private volatile long overdueAt = Long.MAX_VALUE;

  /** Those that have expired and are not dropped yet. Guarded by this. */
  private final List<Generation> retired = new ArrayList<>();

  GenerationLog(GatedFamily base, StoreClock clock, long durationMillis) {
    this.base = base;
    this.clock = clock;
    this.durationMillis = durationMillis;
  }

  Generation newest() {
    return generations.parts().get(0);
  }

  /** Returns the stamp for a write at this moment. The caller holds the lock of its key. */
  Stamp stamp() {
    long now = clock.now();
    Stamp last = stamp;
    return last != null && last.time >= now ? last : nextStamp();
  }

  private synchronized Stamp nextStamp() {
    long now = clock.last();
    Stamp next = stamp;
    if (next == null || next.time < now) {
      Generation newest = newest();
      boolean isFirst = newest.writes.isEmpty();
      if (isFirst) {
        generations.presizeNewest();
      }
      next = new Stamp(now, StoreClock.plus(now, durationMillis), newest);
      newest.writes = newest.writes.and(now, next.deadline);
      if (isFirst) {
        planTurn();
      }
      store(Durability.LOGGED);
      stamp = next;
    }
    return next;
  }

  /** Makes that the newest generation. No write may be in progress. */
  synchronized void add(Generation next) {
    List<Generation> older = generations.parts();
    generations.add(next);
    if (!older.isEmpty()) {
      older.get(0).family.backend().setUnchanging(true);
    }
    stamp = null;
    planTurn();
  }

  /**
   * After the duration was shortened, no generation can go before the older ones with their later
   * deadlines. So the newest takes all writes until those are a window away, and the generations
   * stay few.
   */
  private void planTurn() {
    long start = newest().writes.first();
    for (Generation older : generations.parts()) {
      long deadline = older.writes.lastDeadline();
      if (older != newest() && deadline > StoreClock.plus(start, durationMillis)) {
        start = deadline - durationMillis;
      }
    }
    long span = Math.max(MIN_SPAN_MILLIS, durationMillis / SPANS_A_WINDOW);
    turnAt = StoreClock.plus(start, span);
    overdueAt = StoreClock.plus(turnAt, span / 4);
  }

  long turnAt() {
    return turnAt;
  }

  long overdueAt() {
    return overdueAt;
  }

  /** Returns when the oldest generation can be retired. The newest never is. */
  synchronized long retireAt() {
    List<Generation> parts = generations.parts();
    return parts.size() == 1 ? Long.MAX_VALUE : parts.get(parts.size() - 1).writes.lastDeadline();
  }

  /**
   * Takes expired generations out of later reads, the oldest first. No write may be in progress.
   */
  synchronized void retire(long now) {
    while (generations.parts().size() > 1 && retireAt() <= now) {
      retired.add(generations.removeOldest());
    }
  }

  /** Returns the retired generations that no snapshot needs. */
  synchronized List<Generation> droppable() {
    return retired.stream().filter(generation -> generation.snapshots == 0).toList();
  }

  synchronized void dropped(Generation generation) {
    retired.remove(generation);
  }

  /** Returns every generation that is still stored. */
  synchronized List<Generation> all() {
    List<Generation> all = new ArrayList<>(generations.parts());
    all.addAll(retired);
    return all;
  }

  /** Returns the generations as they are now, and keeps them until {@link #unpin}. */
  synchronized List<Generation> pin() {
    generations.parts().forEach(generation -> generation.snapshots++);
    return generations.parts();
  }

  synchronized void unpin(List<Generation> pinned) {
    pinned.forEach(generation -> generation.snapshots--);
  }

  /** Stores the record, with the latest time that anybody has been given. */
  synchronized void store(Durability durability) {
    Map<Long, ExpiryRecord.Writes> writes = new LinkedHashMap<>();
    all().forEach(generation -> writes.put(generation.number, generation.writes));
    byte[] value = new ExpiryRecord(durationMillis, clock.last(), writes).encode();
    base.writeLocked(base.change(Kind.PUT, ExpiryRecord.key(), value), durability);
  }
}
