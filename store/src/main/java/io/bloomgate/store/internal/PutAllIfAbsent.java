package io.bloomgate.store.internal;

import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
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
      StoreFamily family, KeyLocks locks, List<KeyChange> puts, Durability durability) {
    family.beforeLocking();
    boolean[] stored = firstOfEqualKeys(family, puts);
    byte[][] keys = new byte[puts.size()][];
    BitSet stripes = new BitSet(KeyLocks.STRIPES);
    for (int i = 0; i < keys.length; i++) {
      keys[i] = puts.get(i).key();
      stripes.set(family.stripe(puts.get(i).hash()));
    }
    List<Lock> wanted = new ArrayList<>(stripes.cardinality());
    family.collectLocks(stripes, /* exclusive= */ true, /* hasRange= */ false, wanted);
    List<KeyChange> written = new ArrayList<>(keys.length);
    locks.withLocks(
        wanted,
        () -> {
          family.getAll(keys, (value, index) -> stored[index] = false);
          List<KeyChange> absent = new ArrayList<>(keys.length);
          for (int i = 0; i < keys.length; i++) {
            if (stored[i]) {
              absent.add(puts.get(i));
            }
          }
          if (!absent.isEmpty()) {
            BatchWrite.writeLocked(family.rocks(), absent, durability, written);
          }
        });
    BatchWrite.countWritten(written);
    return stored;
  }

  /** Returns for each put whether no earlier one has an equal key, as the family compares them. */
  private static boolean[] firstOfEqualKeys(StoreFamily family, List<KeyChange> puts) {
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
