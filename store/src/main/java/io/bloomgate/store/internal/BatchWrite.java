package io.bloomgate.store.internal;

import io.bloomgate.internal.BulkAdds;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch by the same steps as {@link GatedFamily#writeLocked}, taking each for all its
 * keys.
 */
final class BatchWrite {
  private static final Comparator<StoreFamily> BY_ID = Comparator.comparingInt(StoreFamily::id);

  /** The locks that a batch needs in one column family. */
  private static final class Needed {
    final StoreFamily family;
    final BitSet stripes = new BitSet(KeyLocks.STRIPES);
    boolean exclusive;
    boolean hasRange;

    Needed(StoreFamily family) {
      this.family = family;
    }
  }

  private BatchWrite() {}

  static void run(
      RocksHandle rocks, KeyLocks locks, List<KeyChange> changes, Durability durability) {
    rocks.requireWritable();
    Map<StoreFamily, Needed> needs = new TreeMap<>(BY_ID);
    boolean isPlain = true;
    Needed needed = null;
    for (KeyChange change : changes) {
      StoreFamily family = change.family();
      if (needed == null || needed.family != family) {
        needed = needs.computeIfAbsent(family, Needed::new);
      }
      if (change.isRange()) {
        isPlain = false;
        needed.hasRange = true;
        needed.stripes.set(0, KeyLocks.STRIPES);
        needed.exclusive |= RangeDelete.readsKeys(change);
      } else {
        needed.stripes.set(family.stripe(change.hash()));
      }
      if (!(family instanceof GatedFamily gated)) {
        isPlain = false;
      } else if (change.isRange()) {
        gated.backend().countRangeDelete(change.key(), change.value());
      } else {
        gated.filters().prefetchPrefixes(change.key());
      }
    }
    List<Lock> wanted = new ArrayList<>(Math.min(changes.size(), KeyLocks.STRIPES));
    needs.forEach(
        (family, its) -> {
          family.beforeLocking();
          family.collectLocks(its.stripes, its.exclusive, its.hasRange, wanted);
        });
    if (isPlain) {
      // Such a batch does not depend on what is stored, so it is laid out before the locks are
      // taken.
      byte[] bytes = BatchBytes.of(changes);
      locks.withLocks(wanted, () -> apply(rocks, changes, bytes, durability));
      countWritten(changes);
    } else {
      List<KeyChange> written = new ArrayList<>(changes.size());
      Durability atomic =
          durability == Durability.UNLOGGED && spansGenerations(needs)
              ? Durability.LOGGED
              : durability;
      locks.withLocks(wanted, () -> writeLocked(rocks, changes, atomic, written));
      countWritten(written);
    }
  }

  /**
   * Returns whether a batch keeps to one expiring family and deletes a range in it. Only the WAL
   * can make that atomic.
   */
  private static boolean spansGenerations(Map<StoreFamily, Needed> needs) {
    Map.Entry<StoreFamily, Needed> first = needs.entrySet().iterator().next();
    return needs.size() == 1
        && first.getKey() instanceof ExpiringFamily
        && first.getValue().hasRange;
  }

  /**
   * Writes changes as one batch, and fills {@code written} with what RocksDB has been given. The
   * caller holds the locks, and calls {@link #countWritten} once it has let go of those.
   */
  static void writeLocked(
      RocksHandle rocks, List<KeyChange> changes, Durability durability, List<KeyChange> written) {
    List<KeyChange> records = new ArrayList<>(changes.size() + 1);
    for (KeyChange change : ExpiringFamily.inGenerations(changes)) {
      if (change.isRange()) {
        KeyChange range = RangeDelete.resolve(change, records);
        if (range != null) {
          written.add(range);
        }
      } else {
        records.add(change);
        written.add(change);
      }
    }
    apply(rocks, written, BatchBytes.of(OverlappingRanges.cut(records)), durability);
  }

  /** Counts written changes against the bounds on memory, and may wait for room. */
  static void countWritten(List<KeyChange> changes) {
    for (KeyChange change : changes) {
      change.target().countWritten(change);
    }
  }

  private static List<GatedFamily> familiesOf(List<KeyChange> changes) {
    Set<GatedFamily> families = new LinkedHashSet<>();
    GatedFamily last = null;
    for (KeyChange change : changes) {
      if (change.target() != last) {
        last = change.target();
        families.add(last);
      }
    }
    return List.copyOf(families);
  }

  private static void apply(
      RocksHandle rocks, List<KeyChange> changes, byte[] bytes, Durability durability) {
    List<GatedFamily> families = familiesOf(changes);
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
      BulkAdds adds = new BulkAdds();
      for (KeyChange change : changes) {
        // It is counted first, as a call that throws has told the cache already.
        begun++;
        change.target().beforeBatchWrite(change, adds);
      }
      adds.flush();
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
        changes.get(i).target().afterWrite(changes.get(i));
      }
    }
  }
}
