package io.bloomgate.dao.internal.proxy;

import io.bloomgate.Codec;
import io.bloomgate.CompositeCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the keys that may stand for "not set yet". The backend may generate just one part of a
 * composite key, so such a key is null, or a placeholder, if any of its parts is.
 */
final class Placeholders<K> {
  private static final Set<Object> VALUES =
      Set.of(0L, -1L, Long.MIN_VALUE, 0, -1, Integer.MIN_VALUE, (short) 0, "", new UUID(0, 0));

  private final @Nullable CompositeCodec<K> composite;

  Placeholders(Codec<K> codec) {
    composite = codec instanceof CompositeCodec<K> withParts ? withParts : null;
  }

  boolean isNull(@Nullable K key) {
    return key == null || (composite != null && composite.parts(key).contains(null));
  }

  /** For a key that is not null. */
  boolean isPlaceholder(K key) {
    return composite == null
        ? VALUES.contains(key)
        : composite.parts(key).stream().anyMatch(VALUES::contains);
  }

  /** Returns the keys that a write's result may name, as the whole key or as its missing part. */
  @SuppressWarnings("unchecked") // The result has the class of a key.
  List<K> namedBy(@Nullable Object result, K placeholder) {
    // Any list has the class of a tuple, be it one of rows or of their ids.
    if (placeholder.getClass().isInstance(result) && !(result instanceof List)) {
      return List.of((K) result);
    }
    List<K> keys = new ArrayList<>();
    if (composite != null) {
      List<@Nullable Object> parts = composite.parts(placeholder);
      for (int i = 0; i < parts.size(); i++) {
        Object part = parts.get(i);
        if (part != null && VALUES.contains(part) && part.getClass().isInstance(result)) {
          Object[] filled = parts.toArray();
          filled[i] = result;
          keys.add(composite.decode(composite.prefix(filled).bytes()));
        }
      }
    }
    return keys;
  }
}
