package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.Segments;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes lookups through until every transaction that is open now has ended, by asking the backend.
 * That is how a gate learns the end of a transaction which nobody has told it of.
 *
 * <p>A round lists the open transactions, and polls until none of those is left. A request that
 * comes after the list was asked for needs a round of its own, which all such requests share.
 */
final class TransactionWait {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final String REASON =
      "a write may have added keys that the gate could not read, so it waits for the transactions"
          + " that were open to end. To see those it needs the PROCESS privilege on MariaDB, and"
          + " an admin on H2";

  /** MariaDB renews its list only after nobody has read it for 100 ms. */
  private static final long FIRST_PAUSE_MILLIS = 110;

  private static final long LONGEST_PAUSE_MILLIS = 2000;

  private final String name;
  private final Backend<?> backend;
  private final Segments segments;
  private final ValueCache cache;
  private final ScheduledExecutorService executor;
  private final BooleanSupplier closed;
  private final Runnable afterRound;

  // Guarded by this. Lookups pass through, and polls go on, while there is something to resume.
  private @Nullable Runnable resume;
  private boolean requested;

  // Used by one poll at a time.
  private @Nullable Set<String> awaited;
  private long pauseMillis = FIRST_PAUSE_MILLIS;
  private boolean warned;

  TransactionWait(
      String name,
      Backend<?> backend,
      Segments segments,
      ValueCache cache,
      ScheduledExecutorService executor,
      BooleanSupplier closed,
      Runnable afterRound) {
    this.name = name;
    this.backend = backend;
    this.segments = segments;
    this.cache = cache;
    this.executor = executor;
    this.closed = closed;
    this.afterRound = afterRound;
  }

  /** Returns false, and does nothing, if the backend cannot list its transactions. */
  synchronized boolean request() {
    if (!backend.isKnownDatabase()) {
      return false;
    }
    requested = true;
    if (resume == null) {
      cache.beginWriteToAll();
      resume = segments.passThrough(REASON);
      pollAfter(0);
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A poll handles its own failures.
  private void pollAfter(long millis) {
    if (!closed.getAsBoolean()) {
      executor.schedule(this::poll, millis, TimeUnit.MILLISECONDS);
    }
  }

  private void poll() {
    boolean roundEnded = false;
    try {
      roundEnded = !closed.getAsBoolean() && advanceRound();
    } catch (Exception e) {
      LOG.log(warned ? Level.DEBUG : Level.WARNING, name + " passes through: " + REASON, e);
      warned = true;
    } finally {
      // Also after an Error, since nothing else would let the lookups resume.
      resumeOrPollAgain(roundEnded);
    }
  }

  private boolean advanceRound() throws Exception {
    if (awaited == null) {
      synchronized (this) {
        requested = false;
      }
    }
    Set<String> open = backend.openTransactions();
    if (open == null) {
      return false;
    }
    if (awaited == null) {
      awaited = new HashSet<>(open);
    }
    awaited.retainAll(open);
    if (!awaited.isEmpty()) {
      return false;
    }
    afterRound.run();
    awaited = null;
    pauseMillis = FIRST_PAUSE_MILLIS;
    return true;
  }

  private synchronized void resumeOrPollAgain(boolean roundEnded) {
    if (roundEnded && !requested && resume != null) {
      resume.run();
      resume = null;
      cache.endWriteToAll();
      return;
    }
    // Uneven, so that the polls of several gates leave gaps.
    pollAfter(pauseMillis + ThreadLocalRandom.current().nextLong(pauseMillis / 2));
    pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, pauseMillis * 3 / 2);
  }
}
