package io.bloomgate.dao.internal.gate;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one column of a database compares and stores its keys, as far as that differs from Java.
 *
 * @param name stays the same for as long as {@code canonical} does; empty if there is none
 * @param canonical gives one key for all that the column calls equal, padding aside
 * @param complete whether that covers padding too, so that the default normalizer is left out
 * @param stored gives the key that the column may hold after a write of the given one, or null if
 *     the database would choose another. Null where the database stores a key or refuses it.
 */
public record KeyComparison<K>(
    String name,
    @Nullable UnaryOperator<K> canonical,
    boolean complete,
    @Nullable Function<K, @Nullable K> stored) {

  public static <K> KeyComparison<K> plain() {
    return new KeyComparison<>("", null, false, null);
  }

  boolean isPlain() {
    return canonical == null && stored == null;
  }
}
