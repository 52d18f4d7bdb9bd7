package io.bloomgate.store;

import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.store.Change.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.WriteBatch;

/**
 * Writes that {@link KeyValueStore#write} applies in order, all or none.
 *
 * <p>A batch copies what it is given, holds only heap memory, and may be written more than once.
 * Not thread-safe.
 */
public final class Batch<K, V> {
  private final KeyValueStore<K, V> store;
  private final List<Change> changes;

  Batch(KeyValueStore<K, V> store, List<Change> changes) {
    this.store = store;
    this.changes = changes;
  }

  /** Adds a put. */
  public Batch<K, V> put(K key, V value) {
    return add(Kind.PUT, key, store.encodeValue(value).clone());
  }

  /** Adds a merge; see {@link KeyValueStore#merge}. */
  public Batch<K, V> merge(K key, V operand) {
    return add(Kind.MERGE, key, store.encodeOperand(operand).clone());
  }

  /** Adds a delete. */
  public Batch<K, V> delete(K key) {
    return add(Kind.DELETE, key, Change.NO_VALUE);
  }

  /** Returns this same batch, for adding writes to another column family of the same store. */
  public <K2, V2> Batch<K2, V2> in(KeyValueStore<K2, V2> family) {
    family.requireIn(store.family.database);
    return new Batch<>(family, changes);
  }

  /** Returns the number of writes, in all column families. */
  public int size() {
    return changes.size();
  }

  /** Removes all writes. */
  public void clear() {
    changes.clear();
  }

  private Batch<K, V> add(Kind kind, K key, byte[] value) {
    changes.add(Change.of(store.family, kind, store.encodeKey(key).clone(), value));
    return this;
  }

  void writeTo(Database database, boolean sync) {
    store.requireIn(database);
    database.rocks.requireWritable();
    byte[] bytes = BatchBytes.of(changes);
    BitSet stripes = new BitSet(KeyLocks.STRIPES);
    List<Family> families = new ArrayList<>();
    for (Change change : changes) {
      change.family().segments.prefetch(change.key(), change.hash());
      stripes.set(change.family().stripe(change.hash()));
      if (!families.contains(change.family())) {
        families.add(change.family());
      }
    }
    database.locks.withStripes(stripes, false, () -> apply(database.rocks, families, bytes, sync));
  }

  private void apply(Rocks rocks, List<Family> families, byte[] bytes, boolean sync) {
    @Nullable WriteEpoch[] epochs = new WriteEpoch[families.size()];
    int announced = 0;
    try {
      for (int i = 0; i < epochs.length; i++) {
        epochs[i] = families.get(i).segments.beginWrite();
      }
      for (Change change : changes) {
        // Counted first, as one that throws has told the cache already.
        announced++;
        change.family().announce(change);
      }
      rocks.write(
          sync,
          options -> {
            try (WriteBatch batch = new WriteBatch(bytes)) {
              rocks.db.write(options, batch);
            }
          });
    } finally {
      // Before anything that may allocate: a epoch that never ends would stop every rebuild.
      for (WriteEpoch epoch : epochs) {
        if (epoch != null) {
          epoch.end();
        }
      }
      for (int i = 0; i < announced; i++) {
        changes.get(i).family().conclude(changes.get(i));
      }
    }
  }
}
