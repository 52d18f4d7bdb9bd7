package io.bloomgate.dao.internal.gate;

import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ways in which a method of a DAO or a repository says "absent". */
public enum Absence {
  NULL(null),
  FALSE(false),
  OPTIONAL(Optional.empty()),
  OPTIONAL_INT(OptionalInt.empty()),
  OPTIONAL_LONG(OptionalLong.empty()),
  OPTIONAL_DOUBLE(OptionalDouble.empty()),
  LIST(List.of()),
  SET(Set.of()),
  MAP(Map.of()),
  ZERO_INT(0),
  ZERO_LONG(0L);

  @SuppressWarnings("ImmutableEnumChecker") // Each is immutable.
  private final @Nullable Object empty;

  Absence(@Nullable Object empty) {
    this.empty = empty;
  }

  /** Returns a value that says it, which the caller may keep and change. */
  public @Nullable Object make() {
    if (this == LIST) {
      return new ArrayList<>();
    } else if (this == SET) {
      return new LinkedHashSet<>();
    }
    return this == MAP ? new LinkedHashMap<>() : empty;
  }

  public boolean isSaidBy(@Nullable Object value) {
    return (this == LIST || this == SET)
        ? value instanceof Collection<?> values && values.isEmpty()
        : Objects.equals(empty, value);
  }

  /** Returns whether a method that returns {@code type} can say it this way. */
  public boolean fits(Class<?> type) {
    return this == NULL
        ? !type.isPrimitive()
        : MethodType.methodType(type).wrap().returnType().isInstance(make());
  }

  /** Returns the way that the answer for an absent key shows, or null if none can stand for it. */
  public static @Nullable Absence shownBy(@Nullable Object answer, Class<?> type) {
    for (Absence way : values()) {
      if (way.isSaidBy(answer) && way.fits(type)) {
        return way;
      }
    }
    return null;
  }

  public static boolean isPresent(@Nullable Object value) {
    return value != null && !(value instanceof Optional<?> optional && optional.isEmpty());
  }

  public static <K> List<K> presentKeys(Map<K, ?> values) {
    return values.entrySet().stream()
        .filter(entry -> isPresent(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }
}
