package io.bloomgate.dao;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the same bytes to any two keys that the backend may treat as equal.
 *
 * @param normalizer null where equal keys have equal bytes already
 * @param chosen whether the user has said how keys compare, or this is the default
 */
record KeyEncoder<K>(Codec<K> codec, @Nullable UnaryOperator<K> normalizer, boolean chosen) {
  byte[] encode(K key) {
    requireNonNull(key, "A key cannot be null");
    return codec.encode(
        normalizer == null
            ? key
            : requireNonNull(normalizer.apply(key), "The normalizer returned null"));
  }

  /**
   * Returns null for a key that has no bytes, and about which only the backend can speak. A wrapped
   * method that takes a wider type can be given one of another class.
   */
  byte @Nullable [] tryEncode(@Nullable K key) {
    try {
      return key == null ? null : encode(key);
    } catch (IllegalArgumentException | ClassCastException refused) {
      return null;
    }
  }

  boolean equates(K one, K other) {
    return Arrays.equals(encode(one), encode(other));
  }
}
