package io.bloomgate.dao;

import io.bloomgate.dao.Gate.Call;
import io.bloomgate.dao.Transactions.Scope;
import io.bloomgate.internal.Segments;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the user's writes, and decides what is known about the end of each. */
final class Writes<K> {
  private final String name;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final boolean autoCommit;
  private final Predicate<? super Throwable> wroteNothing;
  private final Runnable findUnknownKeys;
  private final Consumer<String> giveUp = this::giveUp;

  final Transactions transactions;

  private boolean gaveUp;

  Writes(
      GateBuilder<K> settings,
      KeyEncoder<K> encoder,
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      Runnable findUnknownKeys) {
    this.name = settings.name;
    this.autoCommit = settings.autoCommit;
    this.wroteNothing = settings.wroteNothing;
    this.encoder = encoder;
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.findUnknownKeys = findUnknownKeys;
    this.transactions = new Transactions(segments, this::newWrite);
  }

  Write newWrite() {
    return new Write(segments, pending, cache, findUnknownKeys, giveUp);
  }

  <T extends @Nullable Object, X extends Throwable> T adding(
      Iterable<? extends K> keys, Call<T, X> call) throws X {
    Write write = newWrite();
    encodeAll(keys).forEach(write::add);
    return run(write, call, null);
  }

  <T extends @Nullable Object, X extends Throwable> T deleting(
      Iterable<? extends K> keys, Call<T, X> call) throws X {
    Write write = newWrite();
    encodeAll(keys).forEach(key -> write.remove(key, autoCommit));
    return run(write, call, null);
  }

  <T extends @Nullable Object, X extends Throwable> T generating(
      Call<T, X> call, Function<? super T, ? extends Iterable<? extends K>> keysOf) throws X {
    Write write = newWrite();
    write.expectKeys();
    return run(write, call, keysOf);
  }

  <T extends @Nullable Object, X extends Throwable> T addingUnknown(Call<T, X> call) throws X {
    Write write = newWrite();
    write.addUnknownKeys();
    return run(write, call, null);
  }

  /** Encodes first, so that a bad key stops the write before any of it has been recorded. */
  private List<byte[]> encodeAll(Iterable<? extends K> keys) {
    List<byte[]> encoded = new ArrayList<>(1);
    for (K key : keys) {
      encoded.add(encoder.encode(key));
    }
    return encoded;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the result.
  private <T extends @Nullable Object, X extends Throwable> T run(
      Write write,
      Call<T, X> call,
      @Nullable Function<? super T, ? extends Iterable<? extends K>> keysOf)
      throws X {
    Scope scope = transactions.current();
    T result;
    try {
      result = call.call();
    } catch (Throwable failure) {
      failed(write, scope, failure, keysOf != null);
      throw failure;
    }
    if (result instanceof CompletionStage<?> stage) {
      stage.whenComplete(
          (value, failure) -> {
            if (failure == null) {
              returned(write, scope, result, keysOf);
            } else {
              boolean wrapped =
                  failure instanceof CompletionException && failure.getCause() != null;
              failed(write, scope, wrapped ? failure.getCause() : failure, keysOf != null);
            }
          });
    } else if (Deferred.is(result)) {
      if (keysOf != null) {
        write.addUnknownKeys();
      }
      write.end(false);
    } else {
      returned(write, scope, result, keysOf);
    }
    return result;
  }

  private <T extends @Nullable Object> void returned(
      Write write,
      @Nullable Scope scope,
      T result,
      @Nullable Function<? super T, ? extends Iterable<? extends K>> keysOf) {
    if (keysOf != null) {
      try {
        encodeAll(keysOf.apply(result)).forEach(write::add);
      } catch (RuntimeException e) {
        // The write has succeeded, and the caller must not be led to repeat it.
        write.addUnknownKeys();
        Gate.LOG.log(Level.WARNING, name + ": a write's generated keys could not be read", e);
      }
      write.keysAdded();
    }
    if (scope == null || !scope.adopt(write)) {
      write.end(autoCommit);
    }
  }

  private void failed(
      Write write, @Nullable Scope scope, @Nullable Throwable failure, boolean generating) {
    if (failure != null && provesNothingWritten(failure)) {
      write.abandon();
      return;
    }
    if (generating) {
      write.addUnknownKeys();
    }
    if (scope == null || !scope.adopt(write)) {
      // A write that timed out may still land. Known keys are cheap to keep for that case.
      write.end(autoCommit && write.hasUnknownKeys());
    }
  }

  private boolean provesNothingWritten(Throwable failure) {
    try {
      return wroteNothing.test(failure);
    } catch (RuntimeException e) {
      Gate.LOG.log(Level.WARNING, name + ": the test given to nothingWrittenOn() failed", e);
      return false;
    }
  }

  /** Opens the gate for good. */
  synchronized void giveUp(String reason) {
    if (!gaveUp) {
      gaveUp = true;
      cache.beginWriteToAll();
      segments.suspend(reason);
      Gate.LOG.log(Level.WARNING, name + " passes everything through from now on: " + reason);
    }
  }
}
