package io.bloomgate.store.internal;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a batch by the same steps as {@link GatedFamily#write}, taking each for all its keys. */
final class BatchWrite {
  private BatchWrite() {}

  static void run(RocksHandle rocks, KeyLocks locks, List<KeyChange> changes, boolean sync) {
    rocks.requireWritable();
    byte[] bytes = BatchBytes.of(changes);
    BitSet stripes = new BitSet(KeyLocks.STRIPES);
    List<Segments> gates = new ArrayList<>();
    for (KeyChange change : changes) {
      Segments segments = change.family().segments();
      segments.prefetch(change.key(), change.hash());
      stripes.set(change.family().stripe(change.hash()));
      if (!gates.contains(segments)) {
        gates.add(segments);
      }
    }
    locks.withStripes(stripes, false, () -> apply(rocks, changes, gates, bytes, sync));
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
