package io.bloomgate.dao;

import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The ways in which a DAO says "absent". */
enum Absence {
  NULL(null),
  FALSE(false),
  OPTIONAL(Optional.empty()),
  OPTIONAL_INT(OptionalInt.empty()),
  OPTIONAL_LONG(OptionalLong.empty()),
  OPTIONAL_DOUBLE(OptionalDouble.empty()),
  LIST(List.of()),
  SET(Set.of()),
  MAP(Map.of());

  @SuppressWarnings("ImmutableEnumChecker") // Each is immutable.
  private final @Nullable Object empty;

  Absence(@Nullable Object empty) {
    this.empty = empty;
  }

  /** Returns a value that says it, which the caller may keep and change. */
  @Nullable Object make() {
    if (this == LIST) {
      return new ArrayList<>();
    } else if (this == SET) {
      return new LinkedHashSet<>();
    }
    return this == MAP ? new LinkedHashMap<>() : empty;
  }

  boolean isSaidBy(@Nullable Object value) {
    return (this == LIST || this == SET)
        ? value instanceof Collection<?> values && values.isEmpty()
        : Objects.equals(empty, value);
  }

  /** Returns whether a method that returns {@code type} can say it this way. */
  boolean fits(Class<?> type) {
    return type == boolean.class ? this == FALSE : this == NULL || type.isInstance(make());
  }

  /** Returns the way that the answer for an absent key shows, or null if none can stand for it. */
  static @Nullable Absence shownBy(@Nullable Object answer, Class<?> type) {
    for (Absence way : values()) {
      if (way.isSaidBy(answer) && way.fits(type)) {
        return way;
      }
    }
    return null;
  }

  static boolean isPresent(@Nullable Object value) {
    return value != null && !(value instanceof Optional<?> optional && optional.isEmpty());
  }

  static <K> List<K> presentKeys(Map<K, ?> values) {
    return values.entrySet().stream()
        .filter(entry -> isPresent(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  static boolean isAsynchronous(Method method) {
    Class<?> type = method.getReturnType();
    return type == CompletableFuture.class || type == CompletionStage.class;
  }

  /** Returns the class of what the method returns, or of what its future yields. */
  static Class<?> answerType(Method method) {
    if (!isAsynchronous(method)) {
      return method.getReturnType();
    }
    Type type =
        method.getGenericReturnType() instanceof ParameterizedType future
            ? future.getActualTypeArguments()[0]
            : Object.class;
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> known ? known : Object.class;
  }
}
