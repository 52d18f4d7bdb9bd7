package io.bloomgate.store.internal;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.WriteEpoch;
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

  private BatchWrite() {}

  static void run(RocksHandle rocks, KeyLocks locks, List<KeyChange> changes, boolean sync) {
    rocks.requireWritable();
    byte[] bytes = BatchBytes.of(changes);
    Map<GatedFamily, BitSet> stripes = new TreeMap<>(BY_ID);
    for (KeyChange change : changes) {
      GatedFamily family = change.family();
      family.segments().prefetch(change.key(), change.hash());
      stripes.computeIfAbsent(family, unused -> new BitSet()).set(family.stripe(change.hash()));
    }
    List<Lock> wanted = new ArrayList<>(Math.min(changes.size(), KeyLocks.STRIPES));
    List<Segments> gates = new ArrayList<>(stripes.size());
    stripes.forEach(
        (family, used) -> {
          family.stripes().collect(used, false, wanted);
          gates.add(family.segments());
        });
    locks.withLocks(wanted, () -> apply(rocks, changes, gates, bytes, sync));
    for (KeyChange change : changes) {
      change.family().countWritten(change);
    }
  }

  private static void apply(
      RocksHandle rocks,
      List<KeyChange> changes,
      List<Segments> gates,
      byte[] bytes,
      boolean sync) {
    @Nullable WriteEpoch[] epochs = new WriteEpoch[gates.size()];
    int begun = 0;
    try {
      for (int i = 0; i < epochs.length; i++) {
        epochs[i] = gates.get(i).beginWrite();
      }
      for (KeyChange change : changes) {
        // It is counted first, as a call that throws has told the cache already.
        begun++;
        change.family().beforeBatchWrite(change);
      }
      rocks.writeBatch(bytes, sync);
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
