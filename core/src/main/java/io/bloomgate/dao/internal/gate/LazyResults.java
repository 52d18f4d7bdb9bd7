package io.bloomgate.dao.internal.gate;

import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises the result of a write that has yet to run, and whose end the gate cannot see. */
final class LazyResults {
  private static final int MAX_DEPTH = 4;

  private static final List<Class<?>> TYPES =
      List.of(
          Flow.Publisher.class,
          BaseStream.class,
          Supplier.class,
          Callable.class,
          Runnable.class,
          Iterator.class);

  /** Reactor's types are reactive-streams publishers. */
  private static final List<String> PACKAGES =
      List.of(
          "org.reactivestreams.", "io.reactivex.", "io.smallrye.mutiny.", "kotlinx.coroutines.");

  private static final ClassValue<Boolean> LAZY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          // A lambda has yet to be called, whatever its interface.
          return TYPES.contains(type)
              || type.isHidden()
              || PACKAGES.stream().anyMatch(type.getName()::startsWith)
              || Stream.concat(
                      Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                  .anyMatch(this::get);
        }
      };

  private LazyResults() {}

  static boolean isLazy(@Nullable Object result) {
    return isLazy(result, MAX_DEPTH);
  }

  /**
   * Also looks inside futures, arrays and the JDK's own containers. Any other container is left
   * alone, because reading it might load its elements from the backend.
   */
  private static boolean isLazy(@Nullable Object result, int depth) {
    if (result == null || depth == 0) {
      return false;
    } else if (result instanceof Future<?> future) {
      return isUnfinished(future, depth);
    } else if (result instanceof Optional<?> optional) {
      return isLazy(optional.orElse(null), depth - 1);
    } else if (result instanceof Object[] array) {
      return isAnyLazy(Arrays.asList(array), depth);
    } else if (result instanceof Collection<?> elements && isTheJdks(result)) {
      return isAnyLazy(elements, depth);
    } else if (result instanceof Map<?, ?> map && isTheJdks(result)) {
      return isAnyLazy(map.values(), depth);
    }
    return LAZY.get(result.getClass());
  }

  private static boolean isTheJdks(Object container) {
    return container.getClass().getClassLoader() == null;
  }

  private static boolean isAnyLazy(Collection<?> elements, int depth) {
    try {
      return elements.stream().anyMatch(element -> isLazy(element, depth - 1));
    } catch (ConcurrentModificationException stillBeingFilled) {
      return true;
    }
  }

  /** A task that was cancelled, or has timed out, may have left its write running. */
  private static boolean isUnfinished(Future<?> future, int depth) {
    try {
      return !future.isDone() || isLazy(future.get(), depth - 1);
    } catch (ExecutionException | CancellationException | UnsupportedOperationException failed) {
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
