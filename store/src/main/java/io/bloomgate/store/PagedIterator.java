package io.bloomgate.store;

import io.bloomgate.store.internal.KeyChange;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A map's iterator. Nobody closes one, so it holds a cursor only while it reads a page. */
final class PagedIterator<K, V, T> implements Iterator<T> {
  private static final int PAGE_ENTRIES = 512;
  private static final int PAGE_BYTES = 1 << 20;

  private record Row<K, T>(K key, T element) {}

  private final KeyValueStore<K, V> store;
  private final boolean readsValues;
  private final BiFunction<K, byte[], T> element;
  private final Deque<Row<K, T>> page = new ArrayDeque<>();
  private byte @Nullable [] lastRead;
  private boolean ended;
  private @Nullable K removable;

  private PagedIterator(
      KeyValueStore<K, V> store, boolean readsValues, BiFunction<K, byte[], T> element) {
    this.store = store;
    this.readsValues = readsValues;
    this.element = element;
  }

  /** Neither copies nor decodes a value. */
  static <K, V> Iterator<K> ofKeys(KeyValueStore<K, V> store) {
    return new PagedIterator<>(store, false, (key, none) -> key);
  }

  static <K, V, T> Iterator<T> ofEntries(KeyValueStore<K, V> store, BiFunction<K, V, T> element) {
    return new PagedIterator<>(
        store, true, (key, value) -> element.apply(key, store.values.decode(value)));
  }

  @Override
  public boolean hasNext() {
    if (page.isEmpty() && !ended) {
      readPage();
    }
    return !page.isEmpty();
  }

  private void readPage() {
    boolean descending = store.family.order() == Order.DESCENDING;
    try (Cursor<K, V> cursor =
        descending ? store.scanBytes(null, lastRead) : store.scanBytes(lastRead, null)) {
      for (long bytes = 0; page.size() < PAGE_ENTRIES && bytes < PAGE_BYTES; ) {
        if (!cursor.next()) {
          ended = true;
          return;
        }
        byte[] keyBytes = cursor.keyBytes();
        if (!Arrays.equals(keyBytes, lastRead)) {
          byte[] value = readsValues ? cursor.valueBytes() : KeyChange.NO_VALUE;
          bytes += keyBytes.length + value.length;
          K key = cursor.key();
          page.add(new Row<>(key, element.apply(key, value)));
          lastRead = keyBytes;
        }
      }
    }
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Row<K, T> row = page.remove();
    removable = row.key;
    return row.element;
  }

  @Override
  public void remove() {
    if (removable == null) {
      throw new IllegalStateException("remove() must follow next()");
    }
    store.delete(removable);
    removable = null;
  }
}
