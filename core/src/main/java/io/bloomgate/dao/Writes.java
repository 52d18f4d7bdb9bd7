package io.bloomgate.dao;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.dao.Gate.Call;
import io.bloomgate.dao.Transactions.Scope;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.UpkeepThreads;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the user's writes, and decides what is known about the end of each. */
final class Writes<K> {
  private static final String NO_END =
      "a write of unknown keys, or a failed one of generated keys, may commit at any time; declare"
          + " autoCommit(), or make such writes within Gate.transaction()";
  private static final String UNFINISHED =
      "a write of unknown or generated keys has returned something lazy or unfinished, and may land at any time; wait for it within the call, or return one CompletionStage for all of it";
  private static final String MAY_LAND =
      "a write of unknown or generated keys has failed without an answer, as in a time-out, and may"
          + " land at any time; say for how long with failedWritesEndWithin(...), or name the"
          + " failure in nothingWrittenOn(...)";

  private final String name;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final boolean autoCommit;
  private final boolean hasFeed;
  private final long failedWritesEndNanos;
  private final Predicate<? super Throwable> wroteNothing;
  private final Runnable findUnknownKeys;
  private final ScheduledExecutorService timer = UpkeepThreads.dedicated();
  final Transactions transactions;

  Writes(
      GateBuilder<K> settings,
      KeyEncoder<K> encoder,
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      Runnable findUnknownKeys) {
    this.name = settings.name;
    this.autoCommit = settings.autoCommit;
    this.hasFeed = settings.feed != null;
    this.failedWritesEndNanos = settings.failedWritesEndNanos;
    this.wroteNothing = settings.wroteNothing;
    this.encoder = encoder;
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.findUnknownKeys = findUnknownKeys;
    this.transactions = new Transactions(segments, this);
  }

  Write newWrite() {
    return new Write(segments, pending, cache, findUnknownKeys, autoCommit);
  }

  <T extends @Nullable Object, X extends Throwable> T adding(
      Iterable<? extends K> keys, Call<T, X> call) throws X {
    return changing(List.of(), keys, call);
  }

  <T extends @Nullable Object, X extends Throwable> T deleting(
      Iterable<? extends K> keys, Call<T, X> call) throws X {
    return changing(keys, List.of(), call);
  }

  <T extends @Nullable Object, X extends Throwable> T changing(
      Iterable<? extends K> removed, Iterable<? extends K> added, Call<T, X> call) throws X {
    return run(begin(removed, added), call, null, false);
  }

  <T extends @Nullable Object, X extends Throwable> T generating(
      Call<T, X> call, Function<? super T, ? extends Iterable<? extends K>> keysOf) throws X {

    Write write = newWrite();
    write.expectKeys();
    return run(write, call, keysOf, true);
  }

  /**
   * Runs a write whose keys are read before it, and again after it, as it may have replaced them.
   *
   * @param passThrough whether lookups pass through meanwhile
   * @param generates whether new keys are expected, so that a failure leaves them unknown
   */
  <T extends @Nullable Object, X extends Throwable> T addingOrGenerating(
      Iterable<? extends K> keys,
      Call<T, X> call,
      Function<? super T, ? extends Iterable<? extends K>> keysAfterwards,
      boolean passThrough,
      boolean generates)
      throws X {

    Write write = begin(List.of(), keys);
    if (passThrough) {
      write.expectKeys();
    }
    return run(write, call, keysAfterwards, generates);
  }

  <T extends @Nullable Object, X extends Throwable> T addingUnknown(Call<T, X> call) throws X {
    Write write = newWrite();
    write.addUnknownKeys();
    return run(write, call, null, false);
  }

  private Write begin(Iterable<? extends K> removed, Iterable<? extends K> added) {
    // Encoded first, so that a bad key stops the write before any of it has been recorded.
    List<byte[]> leaving = new ArrayList<>(0);
    for (K key : removed) {
      leaving.add(encoder.encodeRemoved(key));
    }
    List<byte @Nullable []> coming = new ArrayList<>(1);
    for (K key : added) {
      encoder.encodeWritten(key, coming::add);
    }
    Write write = newWrite();
    try {
      leaving.forEach(write::remove);
      coming.forEach(write::add);
    } catch (RuntimeException | Error e) {
      write.abandon();
      throw e;
    }
    return write;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the result.
  private <T extends @Nullable Object, X extends Throwable> T run(
      Write write,
      Call<T, X> call,
      @Nullable Function<? super T, ? extends Iterable<? extends K>> lateKeys,
      boolean generates)
      throws X {
    Scope scope = transactions.current();
    T result;
    try {
      result = call.call();
    } catch (Throwable failure) {
      failed(write, scope, failure, generates);
      throw failure;
    }
    if (!(result instanceof CompletionStage<?> stage)) {
      returned(write, scope, result, result, lateKeys, generates);
      return result;
    }
    stage.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            returned(write, scope, result, value, lateKeys, generates);
          } else {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
            failed(write, scope, cause != null ? cause : failure, generates);
          }
        });
    return result;
  }

  /** {@code value} is the result itself, or what a result that is a stage has completed with. */
  private <T extends @Nullable Object> void returned(
      Write write,
      @Nullable Scope scope,
      T result,
      @Nullable Object value,
      @Nullable Function<? super T, ? extends Iterable<? extends K>> lateKeys,
      boolean generates) {
    if (Deferred.is(value)) {
      if (generates) {
        write.addUnknownKeys();
      }
      endUnseen(write, UNFINISHED);
      return;
    }
    if (lateKeys != null) {
      try {
        for (K key : lateKeys.apply(result)) {
          if (key == null) {
            write.addUnknownKeys();
          } else {
            encoder.encodeWritten(key, write::add);
          }
        }
      } catch (RuntimeException e) {
        // The write has succeeded, and the caller must not be led to repeat it.
        write.addUnknownKeys();
        Gate.LOG.log(Level.WARNING, name + ": a write's generated keys could not be read", e);
      } catch (Error e) {
        giveUp("a write's generated keys were lost to an Error");
        throw e;
      }
      write.keysAdded();
    }
    if (scope != null && scope.adopt(write)) {
      return;
    }
    if (autoCommit) {
      write.end();
    } else {
      endUnseen(write, NO_END);
    }
  }

  private void failed(Write write, @Nullable Scope scope, Throwable failure, boolean generates) {
    if (provesNothingWritten(failure)) {
      write.abandon();
      return;
    }
    if (generates) {
      write.addUnknownKeys();
    }
    write.keysAdded();
    if (scope != null && scope.adopt(write)) {
      return;
    }
    if (!autoCommit) {
      endUnseen(write, NO_END);
    } else if (write.hasUnknownKeys() && SqlErrors.isServersAnswer(failure)) {
      write.keepKeys();
      write.end();
    } else {
      endInDoubt(write);
    }
  }

  /** Returns whether the backend is known to have finished with a commit that threw this. */
  boolean provesEnd(Throwable failure) {
    return provesNothingWritten(failure) || SqlErrors.isServersAnswer(failure);
  }

  private boolean provesNothingWritten(Throwable failure) {
    try {
      return wroteNothing.test(failure);
    } catch (RuntimeException e) {
      Gate.LOG.log(Level.WARNING, name + ": the test given to nothingWrittenOn() failed", e);
      return false;
    }
  }

  /** Finishes a write that the caller is done with, but that the backend may still commit. */
  void endInDoubt(Write write) {
    if (hasFeed) {
      // The feed will report what lands.
      write.keepKeys();
      write.end();
    } else if (failedWritesEndNanos >= 0) {
      endLater(write);
    } else {
      endUnseen(write, MAY_LAND);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // If the end fails, the write stays open.
  private void endLater(Write write) {
    try {
      timer.schedule(write::end, failedWritesEndNanos, NANOSECONDS);
    } catch (RejectedExecutionException gateIsClosed) {
      write.abandon();
    }
  }

  /**
   * Drops the waits for failed writes, whose thread would keep the application's classes loaded.
   */
  void close() {
    timer.shutdownNow();
  }

  /** Finishes a write whose end the gate will never learn of. */
  private void endUnseen(Write write, String whyUnknownKeysStopTheGate) {
    if (write.hasUnknownKeys()) {
      giveUp(whyUnknownKeysStopTheGate);
    }
    write.keepKeys();
    write.abandon();
  }

  /** Passes everything through for good. */
  void giveUp(String reason) {
    cache.disable();
    if (segments.stopFiltering(reason)) {
      Gate.LOG.log(Level.WARNING, name + " passes everything through from now on: " + reason);
    }
  }
}
