package io.bloomgate.dao.internal.gate;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.CompositeCodec;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a composite key with each text part normalized. It makes no new record, whose constructor
 * might refuse a normalized text, such as the empty one.
 */
public final class TextParts<K> {
  private final CompositeCodec<K> codec;
  private final Codec<List<?>> tuples;
  private final UnaryOperator<@Nullable Object> normalizeIfText;

  public TextParts(CompositeCodec<K> codec, UnaryOperator<String> normalizer) {
    this.codec = codec;
    this.tuples = Codec.tuple(codec.partCodecs().toArray(Codec<?>[]::new));
    this.normalizeIfText =
        part ->
            part instanceof String text
                ? requireNonNull(normalizer.apply(text), "The normalizer returned null")
                : part;
  }

  /** Returns whether the codec's keys are composite, and have a part that is text. */
  public static boolean areIn(Codec<?> codec) {
    return codec instanceof CompositeCodec<?> composite
        && composite.partCodecs().contains(Codec.utf8());
  }

  byte[] encode(K key) {
    List<@Nullable Object> parts = codec.parts(key);
    if (parts.contains(null)) {
      // The key's own codec refuses it by the name of the part.
      return codec.encode(key);
    }
    parts.replaceAll(normalizeIfText);
    return tuples.encode(parts);
  }
}
