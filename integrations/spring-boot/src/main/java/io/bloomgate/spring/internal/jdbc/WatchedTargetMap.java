package io.bloomgate.spring.internal.jdbc;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A live view of a routing source's map of targets, which gives them out watched. */
final class WatchedTargetMap<K> extends AbstractMap<K, DataSource> {
  private final WriteInterceptor interceptor;
  private final Map<K, DataSource> targets;

  WatchedTargetMap(WriteInterceptor interceptor, Map<K, DataSource> targets) {
    this.interceptor = interceptor;
    this.targets = targets;
  }

  @Override
  public @Nullable DataSource put(K key, DataSource target) {
    DataSource old = targets.put(key, target);
    return old == null ? null : WatchedDataSource.of(interceptor, old);
  }

  @Override
  public Set<Entry<K, DataSource>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return targets.size();
      }

      @Override
      public Iterator<Entry<K, DataSource>> iterator() {
        Iterator<Entry<K, DataSource>> entries = targets.entrySet().iterator();
        return new Iterator<>() {
          @Override
          public boolean hasNext() {
            return entries.hasNext();
          }

          @Override
          public Entry<K, DataSource> next() {
            Entry<K, DataSource> entry = entries.next();
            return new SimpleImmutableEntry<>(
                entry.getKey(), WatchedDataSource.of(interceptor, entry.getValue()));
          }

          @Override
          public void remove() {
            entries.remove();
          }
        };
      }
    };
  }
}
