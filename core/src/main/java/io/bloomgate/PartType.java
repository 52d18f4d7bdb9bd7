package io.bloomgate;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The types that a part of a composite key can have. */
@SuppressWarnings("ImmutableEnumChecker") // The lists and the built-in codecs are immutable.
enum PartType {
  INT32(Codecs.INT32, 4, int.class, Integer.class),
  INT64(Codecs.INT64, 8, long.class, Long.class),
  UUIDS(Codecs.UUIDS, 16, UUID.class),
  TEXT(Codecs.UTF8, 0, String.class),
  BYTES(Codecs.BYTES, 0, byte[].class);

  final Codec<?> codec;

  /** The number of bytes, or 0 if that varies. */
  final int width;

  private final List<Class<?>> classes;

  PartType(Codec<?> codec, int width, Class<?>... classes) {
    this.codec = codec;
    this.width = width;
    this.classes = List.of(classes);
  }

  static @Nullable PartType of(Class<?> type) {
    for (PartType part : values()) {
      if (part.classes.contains(type)) {
        return part;
      }
    }
    return null;
  }

  static @Nullable PartType of(Codec<?> codec) {
    for (PartType part : values()) {
      if (part.codec.equals(codec)) {
        return part;
      }
    }
    return null;
  }

  /** Returns the name of the type in Java. */
  @Override
  public String toString() {
    return classes.get(0).getSimpleName();
  }
}
