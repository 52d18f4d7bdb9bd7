package io.bloomgate.dao;

import java.util.List;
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
final class Deferred {
  private static final List<Class<?>> TYPES =
      List.of(
          Flow.Publisher.class, BaseStream.class, Supplier.class, Callable.class, Runnable.class);

  /** Reactor's types are reactive-streams publishers. */
  private static final List<String> PACKAGES =
      List.of(
          "org.reactivestreams.", "io.reactivex.", "io.smallrye.mutiny.", "kotlinx.coroutines.");

  private static final ClassValue<Boolean> LAZY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return TYPES.contains(type)
              || PACKAGES.stream().anyMatch(type.getName()::startsWith)
              || Stream.concat(
                      Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                  .anyMatch(this::get);
        }
      };

  private Deferred() {}

  static boolean is(@Nullable Object result) {
    return result instanceof Future<?> future
        ? !hasSucceeded(future)
        : result != null && LAZY.get(result.getClass());
  }

  /** A task that was cancelled, or has timed out, may have left its write running. */
  private static boolean hasSucceeded(Future<?> future) {
    try {
      if (future.isDone()) {
        future.get();
        return true;
      }
    } catch (ExecutionException | CancellationException failed) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }
}
