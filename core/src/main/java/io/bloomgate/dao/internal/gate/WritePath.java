package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.background.DaemonThreads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs the user's writes. Each announces its keys, calls the backend, and then finishes in one of
 * these ways, depending on what is known about its end:
 *
 * <ul>
 *   <li><i>It has changed nothing.</i> Its keys are let go.
 *   <li><i>It has ended</i>, under auto-commit. Its keys are let go, since any later scan sees
 *       them.
 *   <li><i>It ends with a marked transaction</i>, which takes over its keys.
 *   <li><i>It has failed and may still land.</i> A feed will report that, or the user has said how
 *       long it can take. With neither, it is as below.
 *   <li><i>Nobody will report its end.</i> Its keys are kept for good. If some of them are unknown,
 *       no scan can be trusted to find them, and the gate stops filtering.
 * </ul>
 */
public final class WritePath<K> {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final String NO_END =
      "a write of unknown keys, or a failed one of generated keys, may commit at any time; declare"
          + " autoCommit(), or make such writes within Gate.transaction(). If a failure has"
          + " changed nothing, name it in nothingWrittenOn(...)";
  private static final String UNFINISHED =
      "a write of unknown or generated keys has returned something lazy or unfinished, and may land at any time; wait for it within the call, or return one CompletionStage for all of it";
  private static final String MAY_LAND =
      "a write of unknown or generated keys has failed without an answer, as in a time-out, and may"
          + " land at any time; say for how long with failedWritesEndWithin(...), or name the"
          + " failure in nothingWrittenOn(...)";

  /** The user's call to the backend. */
  @FunctionalInterface
  public interface BackendCall<T extends @Nullable Object, X extends Throwable> {
    T call() throws X;
  }

  /**
   * How to learn keys from a write once it has returned.
   *
   * @param read gives null for a key that cannot be read
   * @param expected whether the backend chooses keys, so that a failure leaves them unknown
   */
  private record LateKeys<T extends @Nullable Object, K>(
      Function<? super T, ? extends Iterable<? extends K>> read, boolean expected) {}

  private final GateSettings<K> settings;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final Runnable findUnknownKeys;
  private final TransactionMarks marks;
  private final ScheduledExecutorService timer = DaemonThreads.dedicated();

  WritePath(
      GateSettings<K> settings,
      KeyEncoder<K> encoder,
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      Runnable findUnknownKeys) {
    this.settings = settings;
    this.encoder = encoder;
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.findUnknownKeys = findUnknownKeys;
    this.marks = new TransactionMarks(segments, this);
  }

  public TransactionMarks marks() {
    return marks;
  }

  public Write newWrite() {
    return new Write(segments, pending, cache, findUnknownKeys, settings.autoCommit());
  }

  /** Runs a write that takes some keys from the backend and gives it others. */
  public <T extends @Nullable Object, X extends Throwable> T changing(
      Iterable<? extends K> removed, Iterable<? extends K> added, BackendCall<T, X> call) throws X {
    return run(announce(removed, added), call, null);
  }

  /**
   * Runs a write whose keys the backend chooses, and which {@code keysOf} reads from its result.
   */
  public <T extends @Nullable Object, X extends Throwable> T generating(
      BackendCall<T, X> call, Function<? super T, ? extends Iterable<? extends K>> keysOf)
      throws X {
    return addingOrGenerating(List.of(), call, keysOf, true, true);
  }

  /**
   * Runs a write whose keys are read before it, and again after it, as it may have replaced them.
   *
   * @param passThrough whether lookups pass through meanwhile
   * @param generates whether new keys are expected, so that a failure leaves them unknown
   */
  public <T extends @Nullable Object, X extends Throwable> T addingOrGenerating(
      Iterable<? extends K> keys,
      BackendCall<T, X> call,
      Function<? super T, ? extends Iterable<? extends K>> keysAfterwards,
      boolean passThrough,
      boolean generates)
      throws X {
    LateKeys<T, K> lateKeys = new LateKeys<>(keysAfterwards, generates);
    Write write = announce(List.of(), keys);
    if (passThrough) {
      write.expectKeys();
    }
    return run(write, call, lateKeys);
  }

  /** Runs a write that may add any keys. */
  public <T extends @Nullable Object, X extends Throwable> T addingUnknown(BackendCall<T, X> call)
      throws X {
    Write write = newWrite();
    write.addUnknownKeys();
    return run(write, call, null);
  }

  private Write announce(Iterable<? extends K> removed, Iterable<? extends K> added) {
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
      write.release();
      throw e;
    }
    return write;
  }

  /** Calls the backend for a write that has been announced, and finishes it now or later. */
  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the result.
  private <T extends @Nullable Object, X extends Throwable> T run(
      Write write, BackendCall<T, X> call, @Nullable LateKeys<T, K> lateKeys) throws X {
    TransactionMarks.Scope transaction = marks.current();
    T result;
    try {
      result = call.call();
    } catch (Throwable failure) {
      failed(write, transaction, lateKeys, failure);
      throw failure;
    }
    if (!(result instanceof CompletionStage<?> stage)) {
      returned(write, transaction, lateKeys, result, result);
      return result;
    }
    stage.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            returned(write, transaction, lateKeys, result, value);
          } else {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
            failed(write, transaction, lateKeys, cause != null ? cause : failure);
          }
        });
    return result;
  }

  /** {@code value} is the result itself, or what a result that is a stage has completed with. */
  private <T extends @Nullable Object> void returned(
      Write write,
      TransactionMarks.@Nullable Scope transaction,
      @Nullable LateKeys<T, K> lateKeys,
      T result,
      @Nullable Object value) {
    if (LazyResults.isLazy(value)) {
      if (lateKeys != null && lateKeys.expected) {
        write.addUnknownKeys();
      }
      keepForGood(write, UNFINISHED);
      return;
    }
    if (lateKeys != null) {
      addLateKeys(write, lateKeys, result);
    }
    if (transaction != null && transaction.adopt(write)) {
      return;
    }
    if (settings.autoCommit()) {
      write.end();
    } else {
      keepForGood(write, NO_END);
    }
  }

  private <T extends @Nullable Object> void addLateKeys(
      Write write, LateKeys<T, K> lateKeys, T result) {
    try {
      for (K key : lateKeys.read.apply(result)) {
        if (key == null) {
          write.addUnknownKeys();
        } else {
          encoder.encodeWritten(key, write::add);
        }
      }
    } catch (RuntimeException e) {
      // Not thrown on: the write has succeeded, and the caller must not be led to repeat it.
      write.addUnknownKeys();
      LOG.log(Level.WARNING, settings.name() + ": a write's generated keys could not be read", e);
    } catch (Error e) {
      stopFiltering("a write's generated keys were lost to an Error");
      throw e;
    }
    write.keysAdded();
  }

  private void failed(
      Write write,
      TransactionMarks.@Nullable Scope transaction,
      @Nullable LateKeys<?, K> lateKeys,
      Throwable failure) {
    if (provesNothingWritten(failure)) {
      write.release();
      return;
    }
    if (lateKeys != null && lateKeys.expected) {
      write.addUnknownKeys();
    }
    write.keysAdded();
    if (transaction != null && transaction.adopt(write)) {
      return;
    }
    if (!settings.autoCommit()) {
      keepForGood(write, NO_END);
    } else if (write.hasUnknownKeys() && settings.isBackendsAnswer().test(failure)) {
      // The backend is done with it, so a scan finds whatever part of it has landed.
      write.keepKeys();
      write.end();
    } else {
      endInDoubt(write);
    }
  }

  /** Returns whether the backend is known to have finished with a commit that threw this. */
  boolean provesEnd(Throwable failure) {
    return provesNothingWritten(failure) || settings.isBackendsAnswer().test(failure);
  }

  private boolean provesNothingWritten(Throwable failure) {
    try {
      return settings.wroteNothing().test(failure);
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, settings.name() + ": the test given to nothingWrittenOn() failed", e);
      return false;
    }
  }

  /** Finishes a write that the caller is done with, but that the backend may still commit. */
  void endInDoubt(Write write) {
    Duration limit = settings.failedWritesEndWithin();
    if (settings.feed() != null) {
      // The feed will report what lands.
      write.keepKeys();
      write.end();
    } else if (limit != null) {
      endAfter(limit, write);
    } else {
      keepForGood(write, MAY_LAND);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // If the end fails, the write stays open.
  private void endAfter(Duration delay, Write write) {
    try {
      timer.schedule(write::end, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException gateIsClosed) {
      write.release();
    }
  }

  /** Finishes a write whose end the gate will never learn of. */
  private void keepForGood(Write write, String whyUnknownKeysStopTheGate) {
    if (write.hasUnknownKeys()) {
      stopFiltering(whyUnknownKeysStopTheGate);
    }
    write.keepKeys();
    write.release();
  }

  /** Passes everything through for good. */
  public void stopFiltering(String reason) {
    cache.disable();
    if (segments.stopFiltering(reason)) {
      LOG.log(Level.WARNING, settings.name() + " passes everything through from now on: " + reason);
    }
  }

  /**
   * Drops the waits for failed writes, whose thread would keep the application's classes loaded,
   * and gives back the memory of pending keys.
   */
  void close() {
    timer.shutdownNow();
    pending.close();
  }
}
