package io.bloomgate;

import org.jspecify.annotations.Nullable;

/** Takes a composite key apart, and puts it together. */
interface PartAccess<K> {
  int count(K key);

  @Nullable Object get(K key, int index);

  /** Returns whether the part is an {@code int} or a {@code long} that has no box. */
  boolean isPrimitive(int index);

  /** As {@link #get}, without allocating, for a part that {@link #isPrimitive}. */
  long getPrimitive(K key, int index);

  /** Returns the key that has these parts, which are of the right types. */
  K create(Object[] parts);
}
