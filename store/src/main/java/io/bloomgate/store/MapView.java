package io.bloomgate.store;

import static java.util.Objects.requireNonNull;

import io.bloomgate.store.internal.KeyChange;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A store as a {@link ConcurrentMap}. Keys and values are compared by their encoded bytes. */
final class MapView<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
  private final KeyValueStore<K, V> store;

  MapView(KeyValueStore<K, V> store) {
    this.store = store;
  }

  /** A key of another type fails in its codec with the exception that {@link Map} allows. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T cast(Object object) {
    return (T) object;
  }

  @Override
  public @Nullable V get(Object key) {
    return store.get(cast(key));
  }

  @Override
  public boolean containsKey(Object key) {
    return store.contains(cast(key));
  }

  @Override
  public @Nullable V put(K key, V value) {
    return store.decode(exchange(key, old -> true, store.encodeValue(value)));
  }

  @Override
  public void putAll(Map<? extends K, ? extends V> map) {
    map.forEach(store::put);
  }

  @Override
  public @Nullable V remove(Object key) {
    return store.decode(exchange(cast(key), old -> true, null));
  }

  @Override
  public @Nullable V putIfAbsent(K key, V value) {
    return store.decode(exchange(key, old -> old == null, store.encodeValue(value)));
  }

  @Override
  public @Nullable V replace(K key, V value) {
    return store.decode(exchange(key, old -> old != null, store.encodeValue(value)));
  }

  @Override
  public boolean replace(K key, V expected, V value) {
    return compareAndSet(key, expected, store.encodeValue(value));
  }

  @Override
  public boolean remove(Object key, @Nullable Object expected) {
    return expected != null && compareAndSet(cast(key), cast(expected), null);
  }

  private boolean compareAndSet(K key, V expected, byte @Nullable [] value) {
    byte[] wanted = store.encodeValue(expected);
    return Arrays.equals(wanted, exchange(key, old -> Arrays.equals(wanted, old), value));
  }

  /** Stores {@code value}, or deletes for null, if the old one passes. Returns the old one. */
  private byte @Nullable [] exchange(
      K key, Predicate<byte @Nullable []> test, byte @Nullable [] value) {
    return store.update(key, old -> test.test(old) ? value : KeyChange.NO_VALUE);
  }

  @Override
  public @Nullable V compute(
      K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
    return store.compute(key, function);
  }

  @Override
  public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
    requireNonNull(function, "function is null");
    V value = store.get(key);
    return value != null ? value : compute(key, (k, old) -> old != null ? old : function.apply(k));
  }

  @Override
  public @Nullable V computeIfPresent(
      K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
    requireNonNull(function, "function is null");
    return compute(key, (k, old) -> old == null ? null : function.apply(k, old));
  }

  @Override
  public @Nullable V merge(
      K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
    requireNonNull(value, "value is null");
    requireNonNull(function, "function is null");
    return compute(key, (k, old) -> old == null ? value : function.apply(old, value));
  }

  @Override
  public void clear() {
    keySet().clear();
  }

  @Override
  public int size() {
    int count = 0;
    try (Cursor<K, V> cursor = store.scan()) {
      while (count < Integer.MAX_VALUE && cursor.next()) {
        count++;
      }
    }
    return count;
  }

  @Override
  public boolean isEmpty() {
    try (Cursor<K, V> cursor = store.scan()) {
      return !cursor.next();
    }
  }

  @Override
  public boolean containsValue(@Nullable Object value) {
    if (value == null) {
      return false;
    }
    byte[] wanted = store.encodeValue(cast(value));
    try (Cursor<K, V> cursor = store.scan()) {
      while (cursor.next()) {
        if (Arrays.equals(wanted, cursor.valueBytes())) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public Set<K> keySet() {
    return new View<>() {
      @Override
      public Iterator<K> iterator() {
        return PagedIterator.ofKeys(store);
      }

      @Override
      public boolean contains(Object key) {
        return containsKey(key);
      }

      @Override
      public boolean remove(Object key) {
        return exchange(cast(key), old -> true, null) != null;
      }
    };
  }

  @Override
  public Set<Entry<K, V>> entrySet() {
    return new View<>() {
      @Override
      public Iterator<Entry<K, V>> iterator() {
        return PagedIterator.ofEntries(store, LiveEntry::new);
      }

      @Override
      public boolean contains(@Nullable Object object) {
        if (!(object instanceof Entry<?, ?> e) || e.getKey() == null || e.getValue() == null) {
          return false;
        }
        V value = get(e.getKey());
        return value != null && sameBytes(value, e.getValue());
      }

      @Override
      public boolean remove(@Nullable Object object) {
        return object instanceof Entry<?, ?> e
            && e.getKey() != null
            && MapView.this.remove(e.getKey(), e.getValue());
      }

      @Override
      public boolean removeIf(Predicate<? super Entry<K, V>> test) {
        return removeEntries(test);
      }
    };
  }

  @Override
  public Collection<V> values() {
    return new AbstractCollection<>() {
      @Override
      public Iterator<V> iterator() {
        return PagedIterator.ofEntries(store, (key, value) -> value);
      }

      @Override
      public boolean contains(@Nullable Object value) {
        return containsValue(value);
      }

      @Override
      public boolean remove(@Nullable Object value) {
        return value != null
            && entrySet().stream()
                .filter(entry -> sameBytes(entry.getValue(), value))
                .anyMatch(entry -> MapView.this.remove(entry.getKey(), value));
      }

      @Override
      public boolean removeIf(Predicate<? super V> test) {
        requireNonNull(test, "test is null");
        return removeEntries(entry -> test.test(entry.getValue()));
      }

      @Override
      public boolean isEmpty() {
        return MapView.this.isEmpty();
      }

      @Override
      public Spliterator<V> spliterator() {
        return unsized(iterator());
      }

      @Override
      public int size() {
        return MapView.this.size();
      }
    };
  }

  private boolean sameBytes(V value, Object other) {
    return Arrays.equals(store.encodeValue(value), store.encodeValue(cast(other)));
  }

  /** Spares an entry that has changed since its page was read, as the test did not see that. */
  private boolean removeEntries(Predicate<? super Entry<K, V>> test) {
    requireNonNull(test, "test is null");
    boolean removed = false;
    for (Entry<K, V> entry : entrySet()) {
      removed |= test.test(entry) && remove(entry.getKey(), entry.getValue());
    }
    return removed;
  }

  /** A stream must not count on the size, which takes a scan and may change. */
  private static <T> Spliterator<T> unsized(Iterator<T> iterator) {
    return Spliterators.spliteratorUnknownSize(
        iterator, Spliterator.CONCURRENT | Spliterator.NONNULL | Spliterator.ORDERED);
  }

  private abstract class View<T> extends AbstractSet<T> {
    /** The inherited one scans for the size, and may then compare arrays by identity. */
    @Override
    public boolean removeAll(Collection<?> unwanted) {
      boolean removed = false;
      for (Object element : unwanted) {
        removed |= element != null && remove(element);
      }
      return removed;
    }

    @Override
    public Spliterator<T> spliterator() {
      return unsized(iterator());
    }

    @Override
    public int size() {
      return MapView.this.size();
    }

    @Override
    public boolean isEmpty() {
      return MapView.this.isEmpty();
    }
  }

  private final class LiveEntry extends SimpleEntry<K, V> {
    private static final long serialVersionUID = 1;

    LiveEntry(K key, V value) {
      super(key, value);
    }

    @Override
    public V setValue(V value) {
      store.put(getKey(), value);
      return super.setValue(value);
    }
  }
}
