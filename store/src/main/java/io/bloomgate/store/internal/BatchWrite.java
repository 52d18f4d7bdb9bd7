package io.bloomgate.store.internal;

import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Writes a batch by the same steps as {@link GatedFamily#write}, taking each for all its keys. */
final class BatchWrite {
  private static final Comparator<GatedFamily> BY_ID = Comparator.comparingInt(GatedFamily::id);

  /** The locks that a batch needs in one column family. */
  private static final class Needed {
    final BitSet stripes = new BitSet();
    boolean exclusive;
  }

  private BatchWrite() {}

  static void run(
      RocksHandle rocks, KeyLocks locks, List<KeyChange> changes, Durability durability) {
    rocks.requireWritable();
    Map<GatedFamily, Needed> needs = new TreeMap<>(BY_ID);
    boolean hasRange = false;
    for (KeyChange change : changes) {
      GatedFamily family = change.family();
      Needed needed = needs.computeIfAbsent(family, unused -> new Needed());
      if (change.isRange()) {
        hasRange = true;
        family.backend().countRangeDelete();
        needed.stripes.set(0, KeyLocks.STRIPES);
        needed.exclusive |= RangeDelete.readsKeys(change);
      } else {
        family.filters().prefetch(change.key(), change.hash());
        needed.stripes.set(family.stripe(change.hash()));
      }
    }
    List<Lock> wanted = new ArrayList<>(Math.min(changes.size(), KeyLocks.STRIPES));
    needs.forEach(
        (family, needed) -> family.stripes().collect(needed.stripes, needed.exclusive, wanted));
    List<GatedFamily> families = List.copyOf(needs.keySet());
    List<KeyChange> resolved = hasRange ? new ArrayList<>(changes.size()) : changes;
    // Only a batch with a range has to be laid out under the locks.
    byte[] ready = hasRange ? null : BatchBytes.of(changes);
    locks.withLocks(
        wanted,
        () -> {
          byte[] bytes = ready != null ? ready : resolve(changes, resolved);
          apply(rocks, families, resolved, bytes, durability);
        });
    countWritten(resolved);
  }

  /**
   * Writes changes, of which none is a range, as one batch. The caller holds the locks of their
   * keys, and calls {@link #countWritten} once it has let go of those.
   *
   * @param families all that the changes name
   */
  static void writeLocked(
      RocksHandle rocks,
      List<GatedFamily> families,
      List<KeyChange> changes,
      Durability durability) {
    apply(rocks, families, changes, BatchBytes.of(changes), durability);
  }

  /** Counts written changes against the bounds on memory, and may wait for room. */
  static void countWritten(List<KeyChange> changes) {
    for (KeyChange change : changes) {
      change.family().countWritten(change);
    }
  }

  /** Fills {@code resolved} with the changes, with no open bound, and returns the batch's bytes. */
  private static byte[] resolve(List<KeyChange> changes, List<KeyChange> resolved) {
    List<KeyChange> records = new ArrayList<>(changes.size() + 1);
    for (KeyChange change : changes) {
      if (change.isRange()) {
        KeyChange range = RangeDelete.resolve(change, records);
        if (range != null) {
          resolved.add(range);
        }
      } else {
        records.add(change);
        resolved.add(change);
      }
    }
    return BatchBytes.of(records);
  }

  private static void apply(
      RocksHandle rocks,
      List<GatedFamily> families,
      List<KeyChange> changes,
      byte[] bytes,
      Durability durability) {
    if (durability == Durability.UNLOGGED && families.size() > 1) {
      throw StoreErrors.refused(
          "An unlogged batch must keep to one column family, as a crash could keep only a part of it");
    }
    @Nullable WriteEpoch[] epochs = new WriteEpoch[families.size()];
    int begun = 0;
    try {
      for (int i = 0; i < epochs.length; i++) {
        epochs[i] = families.get(i).segments().beginWrite();
      }
      for (KeyChange change : changes) {
        // It is counted first, as a call that throws has told the cache already.
        begun++;
        change.family().beforeBatchWrite(change);
      }
      rocks.writeBatch(families.stream().map(GatedFamily::backend).toList(), bytes, durability);
    } finally {
      // An epoch that never ends would stop every rebuild, so these end before anything that
      // could run out of memory.
      for (WriteEpoch epoch : epochs) {
        if (epoch != null) {
          epoch.end();
        }
      }
      for (int i = 0; i < begun; i++) {
        changes.get(i).family().afterWrite(changes.get(i));
      }
    }
  }
}
