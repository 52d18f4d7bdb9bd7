package io.bloomgate.store;

import io.bloomgate.store.internal.KeyChange;
import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.RangeDelete;
import io.bloomgate.store.internal.StoreDatabase;
import io.bloomgate.store.internal.rocks.Durability;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes that {@link KeyValueStore#write} applies in order, all or none.
 *
 * <p>A batch copies what it is given, holds only heap memory, and may be written more than once.
 * Not thread-safe.
 */
public final class Batch<K, V> {
  private final KeyValueStore<K, V> store;
  private final List<KeyChange> changes;

  Batch(KeyValueStore<K, V> store, List<KeyChange> changes) {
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
    return add(Kind.DELETE, key, KeyChange.NO_VALUE);
  }

  /**
   * Adds a range delete; see {@link KeyValueStore#deleteRange}. It also removes what this batch has
   * put into the range before it, but not what it puts after it.
   */
  public Batch<K, V> deleteRange(@Nullable K from, @Nullable K to) {
    byte[] low = store.encodeBound(from);
    byte[] high = store.encodeBound(to);
    store.requireOrdered(low, high);
    changes.add(RangeDelete.of(store.target, low, high));
    return this;
  }

  /** Returns this same batch, for adding writes to another column family of the same store. */
  public <K2, V2> Batch<K2, V2> in(KeyValueStore<K2, V2> family) {
    family.requireIn(store.database);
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
    changes.add(store.target.change(kind, store.encodeKey(key).clone(), value));
    return this;
  }

  void writeTo(StoreDatabase database, Durability durability) {
    store.requireIn(database);

    database.write(changes, durability);
  }
}
