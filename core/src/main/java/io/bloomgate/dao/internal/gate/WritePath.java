package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.TransactionSource.Outcome;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.background.DaemonThreads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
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
 *       and the database is known to have run the write, it is asked when the open transactions
 *       have ended. Otherwise no scan can be trusted to find them, and the gate stops filtering.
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
  private static final String QUEUED =
      "a write of unknown or generated keys waits in a batch, and may land at any time; flush and"
          + " commit the batch within Gate.transaction(), or in a transaction that the gate follows";
  private static final String UNFOLLOWED =
      "a write of unknown keys was made in a transaction whose end the gate cannot see; an earlier"
          + " warning says why";
  private static final String MAY_LAND =
      "a write of unknown or generated keys has failed with an error that does not show its end, such as a time-out, and may"
          + " land at any time; say for how long with failedWritesEndWithin(...), or name the"
          + " failure in nothingWrittenOn(...)";

  /** The user's call to the backend. */
  @FunctionalInterface
  public interface BackendCall<T extends @Nullable Object, X extends Throwable> {
    T call() throws X;

    /** Says how far the write has got, given its result, or null if it has failed. */
    default Delivery delivery(@Nullable Object result) {
      return Delivery.UNKNOWN;
    }
  }

  /** What is known of a write's statements once its call has returned. */
  public enum Delivery {
    UNKNOWN,
    /** The database has run them, though perhaps not committed them. */
    RUN,
    /** They may wait in a batch on the client, whatever {@code autoCommit()} declares. */
    QUEUED
  }

  /**
   * How to learn keys from a write once it has returned.
   *
   * @param read gives null for a key that cannot be read
   * @param expected whether the backend chooses keys, so that a failure may leave them unknown
   * @param readAfterFailure as {@code read}, on a database that undoes a failed statement
   */
  public record LateKeys<T extends @Nullable Object, K>(
      Function<? super T, ? extends Iterable<? extends K>> read,
      boolean expected,
      Function<Throwable, ? extends Iterable<? extends K>> readAfterFailure) {}

  private final GateSettings<K> settings;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final UnknownKeys unknownKeys;
  private final Runnable findUnknownKeys;
  private final Backend<K> backend;
  private final TransactionMarks marks;
  private final ScheduledExecutorService timer = DaemonThreads.dedicated();

  WritePath(
      GateSettings<K> settings,
      KeyEncoder<K> encoder,
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      UnknownKeys unknownKeys,
      Backend<K> backend) {
    this.settings = settings;
    this.encoder = encoder;
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.unknownKeys = unknownKeys;
    this.findUnknownKeys = unknownKeys::find;
    this.backend = backend;
    this.marks = new TransactionMarks(segments, this, settings);
  }

  public TransactionMarks marks() {
    return marks;
  }

  /** Returns whether a call on this thread may be a part of a longer transaction. */
  public boolean mayBeInTransaction() {
    return !settings.autoCommit() || marks.current() != null;
  }

  public Write newWrite() {
    return new Write(segments, pending, cache, findUnknownKeys, settings.autoCommit());
  }

  /** Runs a write that takes some keys from the backend and gives it others. */
  public <T extends @Nullable Object, X extends Throwable> T changing(
      Iterable<? extends K> removed, Iterable<? extends K> added, BackendCall<T, X> call) throws X {
    return run(announce(removed, added, List.of()), call, null);
  }

  /**
   * Runs a write whose keys the backend chooses, and which {@code keysOf} reads from its result.
   */
  public <T extends @Nullable Object, X extends Throwable> T generating(
      BackendCall<T, X> call, Function<? super T, ? extends Iterable<? extends K>> keysOf)
      throws X {
    return addingOrGenerating(
        List.of(), List.of(), call, new LateKeys<>(keysOf, true, failure -> unknown()), true);
  }

  /** Returns late keys that could not be read. */
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public static <K> List<K> unknown() {
    return Collections.singletonList(null);
  }

  /**
   * Runs a write whose keys are read before it, and again after it, as it may have replaced them.
   *
   * @param placeholders keys that may stand for "not set yet". If the backend chooses others in
   *     their place, those are among the late keys.
   * @param passThrough whether lookups pass through meanwhile
   */
  public <T extends @Nullable Object, X extends Throwable> T addingOrGenerating(
      Iterable<? extends K> keys,
      Iterable<? extends K> placeholders,
      BackendCall<T, X> call,
      LateKeys<T, K> lateKeys,
      boolean passThrough)
      throws X {
    Write write = announce(List.of(), keys, placeholders);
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

  /** Runs a write that may update or delete any rows, but adds no key. */
  public <T extends @Nullable Object, X extends Throwable> T addingNone(BackendCall<T, X> call)
      throws X {
    Write write = newWrite();
    write.changeAnyRow();
    return run(write, call, null);
  }

  private Write announce(
      Iterable<? extends K> removed,
      Iterable<? extends K> added,
      Iterable<? extends K> placeholders) {
    // Encoded first, so that a bad key stops the write before any of it has been recorded.
    List<byte[]> leaving = new ArrayList<>(0);
    for (K key : removed) {
      leaving.add(encoder.encodeAsGiven(key));
    }
    List<byte @Nullable []> coming = new ArrayList<>(1);
    for (K key : added) {
      encoder.encodeWritten(key, coming::add);
    }
    for (K key : placeholders) {
      coming.add(encoder.encodeAsGiven(key));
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
    TransactionMarks.Scope transaction;
    try {
      transaction = marks.current();
    } catch (RuntimeException | Error sourceFailed) {
      write.release();
      throw sourceFailed;
    }
    T result;
    try {
      result = call.call();
    } catch (Throwable failure) {
      failed(write, transaction, lateKeys, call, failure);
      throw failure;
    }
    if (!(result instanceof CompletionStage<?> stage)) {
      returned(write, transaction, lateKeys, result, result, call.delivery(result));
      return result;
    }
    stage.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            returned(write, transaction, lateKeys, result, value, Delivery.UNKNOWN);
          } else {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
            failed(write, transaction, lateKeys, call, cause != null ? cause : failure);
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
      @Nullable Object value,
      Delivery delivery) {
    if (LazyResults.isLazy(value)) {
      if (lateKeys != null && lateKeys.expected) {
        write.addUnknownKeys();
      }
      keepForGood(write, UNFINISHED);
      return;
    }
    if (lateKeys != null) {
      addLateKeys(write, () -> lateKeys.read.apply(result));
    }
    if (transaction != null && transaction.adopt(write)) {
      return;
    }
    if (delivery == Delivery.QUEUED) {
      keepForGood(write, QUEUED);
    } else if (commitsByItself(transaction)) {
      write.end();
    } else {
      leaveOpen(write, transaction, delivery == Delivery.RUN);
    }
  }

  private boolean commitsByItself(TransactionMarks.@Nullable Scope transaction) {
    return settings.autoCommit() && transaction != marks.unfollowed();
  }

  /**
   * Finishes a write whose transaction may be open, and whose end nobody will report. If the
   * database has run it, then that transaction is among those which the database can list.
   */
  private void leaveOpen(
      Write write, TransactionMarks.@Nullable Scope transaction, boolean hasRun) {
    if (hasRun && write.hasUnknownKeys() && unknownKeys.findAfterOpenTransactions()) {
      write.keepKeys();
      write.release();
    } else {
      keepForGood(write, transaction == marks.unfollowed() ? UNFOLLOWED : NO_END);
    }
  }

  private void addLateKeys(Write write, Supplier<Iterable<? extends K>> keys) {
    try {
      for (K key : keys.get()) {
        if (key == null) {
          write.addUnknownKeys();
        } else {
          encoder.encodeWritten(key, write::add);
        }
      }
    } catch (RuntimeException e) {
      // Not thrown on: the caller must get the write's own outcome, and not be led to repeat it.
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
      BackendCall<?, ?> call,
      Throwable failure) {
    if (provesNothingWritten(failure)) {
      write.release();
      return;
    }
    boolean generates = lateKeys != null && lateKeys.expected;
    if (lateKeys != null && generates && backend.isKnownDatabase()) {
      addLateKeys(write, () -> lateKeys.readAfterFailure.apply(failure));
    } else if (generates) {
      write.addUnknownKeys();
    }
    write.keysAdded();
    if (transaction != null && transaction.adopt(write)) {
      return;
    }
    if (!commitsByItself(transaction)) {
      // A write that was to return its keys runs its statements at once. Any other may put some
      // off.
      boolean atOnce = generates || call.delivery(null) == Delivery.RUN;
      leaveOpen(write, transaction, atOnce && settings.isBackendsAnswer().test(failure));
    } else if ((write.hasUnknownKeys() || write.changesAnyRow())
        && settings.isBackendsAnswer().test(failure)) {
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

  /** Finishes the writes that a transaction has taken over. */
  void endTransaction(Write all, Outcome outcome) {
    if (outcome == Outcome.ENDED) {
      all.end();
    } else if (outcome == Outcome.IN_DOUBT) {
      endInDoubt(all);
    } else {
      keepForGood(all, UNFOLLOWED);
    }
  }

  /** Finishes a write that the caller is done with, but that the backend may still commit. */
  private void endInDoubt(Write write) {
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
    } else if (write.changesAnyRow()) {
      cache.disable();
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
