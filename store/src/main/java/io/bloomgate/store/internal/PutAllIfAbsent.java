package io.bloomgate.store.internal;

import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.store.internal.rocks.RocksFamily;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes those of some puts whose keys are absent, as one batch. It holds the stripes of all the
 * keys exclusively from the lookups to the write.
 */
final class PutAllIfAbsent {
  /** A key that is compared by its bytes, with the hash that it has already. */
  private record Key(KeyChange put) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && Arrays.equals(put.key(), key.put.key());
    }

    @Override
    public int hashCode() {
      return (int) put.hash();
    }
  }

  private PutAllIfAbsent() {}

  /** Returns which of the puts, which are all to that family, have been written. */
  static boolean[] run(
      GatedFamily family, KeyLocks locks, List<KeyChange> puts, Durability durability) {
    family.backend().requireWritable();
    boolean[] stored = firstOfEqualKeys(family, puts);
    byte[][] keys = new byte[puts.size()][];
    BitSet stripes = new BitSet(KeyLocks.STRIPES);
    for (int i = 0; i < keys.length; i++) {
      keys[i] = puts.get(i).key();
      stripes.set(family.stripe(puts.get(i).hash()));
    }
    List<Lock> wanted = new ArrayList<>(stripes.cardinality());
    family.stripes().collect(stripes, true, wanted);
    List<KeyChange> written = new ArrayList<>(keys.length);
    locks.withLocks(
        wanted,
        () -> {
          boolean[] present = whichArePresent(family, keys);
          for (int i = 0; i < keys.length; i++) {
            stored[i] &= !present[i];
            if (stored[i]) {
              written.add(puts.get(i));
            }
          }
          if (!written.isEmpty()) {
            BatchWrite.writeLocked(family.rocks(), List.of(family), written, durability);
          }
        });
    BatchWrite.countWritten(written);
    return stored;
  }

  /** Asks the filters in stages, and RocksDB once for the keys that are left. Takes no lock. */
  static boolean[] whichArePresent(GatedFamily family, byte[][] keys) {
    boolean[] present = new boolean[keys.length];
    family.getAll(keys, ReadView.LATEST, (value, index) -> present[index] = true);
    return present;
  }

  /** Returns for each put whether no earlier one has an equal key, as the family compares them. */
  static boolean[] firstOfEqualKeys(GatedFamily family, List<KeyChange> puts) {
    Predicate<KeyChange> isNew;
    if (family.order() == Order.CUSTOM) {
      RocksFamily backend = family.backend();
      Set<byte[]> seen =
          new TreeSet<>((a, b) -> backend.isBelow(a, b) ? -1 : backend.isBelow(b, a) ? 1 : 0);
      isNew = put -> seen.add(put.key());
    } else {
      Set<Key> seen = new HashSet<>(2 * puts.size());
      isNew = put -> seen.add(new Key(put));
    }
    boolean[] first = new boolean[puts.size()];
    for (int i = 0; i < first.length; i++) {
      first[i] = isNew.test(puts.get(i));
    }
    return first;
  }
}
