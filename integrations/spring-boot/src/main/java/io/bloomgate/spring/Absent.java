package io.bloomgate.spring;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** How a repository method says that it found nothing. */
enum Absent {
  NULL,
  OPTIONAL,
  LIST,
  SET,
  FALSE,
  ZERO_LONG,
  ZERO_INT;

  /** Returns null for any other type, such as a stream, a page or a future. */
  static @Nullable Absent ofRows(Class<?> type, Class<?> entity) {
    if (type == List.class || type == Collection.class || type == Iterable.class) {
      return LIST;
    }
    return type == Optional.class
        ? OPTIONAL
        : type == Set.class ? SET : type == entity ? NULL : null;
  }

  static @Nullable Absent ofExists(Class<?> type) {
    return ClassUtils.resolvePrimitiveIfNecessary(type) == Boolean.class ? FALSE : null;
  }

  static @Nullable Absent ofCount(Class<?> type) {
    Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(type);
    return boxed == Long.class ? ZERO_LONG : boxed == Integer.class ? ZERO_INT : null;
  }

  @Nullable Object value() {
    return switch (this) {
      case NULL -> null;
      case OPTIONAL -> Optional.empty();
      case LIST -> new ArrayList<>();
      case SET -> new LinkedHashSet<>();
      case FALSE -> false;
      case ZERO_LONG -> 0L;
      case ZERO_INT -> 0;
    };
  }

  boolean isPresent(@Nullable Object result) {
    return result != null && (this == NULL || !result.equals(value()));
  }
}
