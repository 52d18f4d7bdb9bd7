package io.bloomgate.postgres;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dao.GateException;
import io.bloomgate.internal.background.DaemonThreads;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps one session running for all of this JVM's feeds from one database, while there are any. */
final class Stream {
  static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** How long a close waits for the server to be left clean. */
  private static final long CLOSE_MILLIS = 5_000;

  /** {@code publication} is null where each session makes its own. */
  record Source(Server server, @Nullable String publication) {}

  /** The pauses between attempts: they double, and start afresh after a time without failures. */
  static final class BackOff {
    private static final long FIRST_NANOS = MILLISECONDS.toNanos(20);
    private static final long LAST_NANOS = SECONDS.toNanos(5);

    private long pause;
    private long failedNanos = System.nanoTime();

    long nextNanos() {
      long now = System.nanoTime();
      boolean afresh = now - failedNanos > 2 * LAST_NANOS;
      pause = afresh ? FIRST_NANOS : Math.min(Math.max(FIRST_NANOS, 2 * pause), LAST_NANOS);
      failedNanos = now;
      return pause;
    }
  }

  /** Its lock also guards {@link #users}. */
  private static final Map<Source, Stream> SHARED = new HashMap<>();

  private final Source source;
  private final Thread thread =
      DaemonThreads.daemon(
          "bloomgate-postgres-heartbeat", DaemonThreads.outlastingFullHeap(this::run));
  private int users;

  // Guarded by this.
  private @Nullable Session session;
  private boolean streaming;
  private @Nullable String failure;
  private long changes;
  private boolean closed;

  private Stream(Source source) {
    this.source = source;
  }

  /** Returns the stream from a source. Each call needs one of {@link #leave}. */
  static Stream join(Source source) {
    synchronized (SHARED) {
      Stream stream = SHARED.get(source);
      if (stream == null) {
        stream = new Stream(source);
        stream.thread.start();
        SHARED.put(source, stream);
      }
      stream.users++;
      return stream;
    }
  }

  static String describe(Throwable failure) {
    LOG.log(Level.DEBUG, "The change feed has failed", failure);
    boolean worded = failure instanceof SQLException || failure instanceof GateException;
    return worded ? String.valueOf(failure.getMessage()) : failure.toString();
  }

  /** Waits a while for a thread that is cleaning up. */
  static void awaitExit(Thread thread) {
    try {
      thread.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    BackOff backOff = new BackOff();
    try {
      for (Session next = begin(); next != null; next = begin()) {
        String reason = next.run(() -> announce(null));
        announce(reason);
        next.cleanUp();
        awaitChange(changes(), backOff.nextNanos());
      }
    } catch (InterruptedException e) {
      announce("its thread was interrupted");
    }
  }

  private synchronized @Nullable Session begin() {
    if (session != null) {
      // It has ended already, unless the heap was too full for that.
      streaming = false;
      session.end("the heap was full");
    }
    session = closed ? null : new Session(source);
    return session;
  }

  private synchronized void announce(@Nullable String whyEnded) {
    streaming = whyEnded == null;
    failure = whyEnded;
    changes++;
    notifyAll();
  }

  /** Returns the session that is streaming. Waits for the first, and throws while there is none. */
  synchronized Session session() throws SQLException, InterruptedException {
    while (!streaming && failure == null) {
      wait();
    }
    if (!streaming || session == null) {
      throw new SQLException(failure);
    }
    return session;
  }

  /** Returns how often a session has begun or ceased to stream. */
  synchronized long changes() {
    return changes;
  }

  /** Waits at most that long for {@link #changes} to be more than {@code seen}. */
  synchronized void awaitChange(long seen, long nanos) throws InterruptedException {
    long deadline = System.nanoTime() + nanos;
    for (long left = nanos; left > 0 && changes == seen && !closed; ) {
      NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
    }
  }

  void leave() {
    synchronized (SHARED) {
      if (--users > 0) {
        return;
      }
      SHARED.remove(source);
    }
    synchronized (this) {
      closed = true;
      if (session != null) {
        session.end("the feed is closed");
      }
      notifyAll();
    }
    awaitExit(thread);
  }
}
