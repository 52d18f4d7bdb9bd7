package io.bloomgate.postgres.internal.stream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.dao.GateException;
import io.bloomgate.internal.background.BackOff;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.postgres.internal.server.FeedSource;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one session running for all of this JVM's feeds from one source, while there are any. They
 * share it because a server allows only ten streams by default, and decodes the log once for each.
 */
public final class SharedStream {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** How long a close waits for the server to be left clean. */
  private static final long CLOSE_MILLIS = 5_000;

  /** The pauses between a thread's attempts. They start afresh after a time without failures. */
  public static final class RetryPauses {
    private static final Duration LONGEST = Duration.ofSeconds(5);

    private final BackOff backOff = new BackOff(Duration.ofMillis(20), LONGEST);
    private long failedNanos = System.nanoTime();

    public long nextNanos() {
      long now = System.nanoTime();
      if (now - failedNanos > 2 * LONGEST.toNanos()) {
        backOff.reset();
      }
      failedNanos = now;
      return backOff.nextNanos();
    }
  }

  /** Its lock also guards {@link #users}. */
  private static final Map<FeedSource, SharedStream> SHARED = new HashMap<>();

  private final FeedSource source;
  private final Thread thread =
      DaemonThreads.daemon(
          "bloomgate-postgres-heartbeat", DaemonThreads.outlastingFullHeap(this::run));
  private int users;

  // Guarded by this.
  private @Nullable ReplicationSession session;
  private boolean streaming;
  private @Nullable String failure;
  private long changes;
  private boolean closed;

  private SharedStream(FeedSource source) {
    this.source = source;
  }

  /** Returns the stream from a source. Each call needs one of {@link #leave}. */
  public static SharedStream join(FeedSource source) {
    synchronized (SHARED) {
      SharedStream stream = SHARED.get(source);
      if (stream == null) {
        stream = new SharedStream(source);
        stream.thread.start();
        SHARED.put(source, stream);
      }
      stream.users++;
      return stream;
    }
  }

  /**
   * Logs a failure, and returns the words in which a gate gives it as its reason to pass through.
   */
  public static String describe(Throwable failure) {
    LOG.log(Level.DEBUG, "The change feed has failed", failure);
    boolean worded = failure instanceof SQLException || failure instanceof GateException;
    return worded ? String.valueOf(failure.getMessage()) : failure.toString();
  }

  /** Waits a while for a thread that is cleaning up. */
  public static void awaitExit(Thread thread) {
    try {
      thread.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    RetryPauses pauses = new RetryPauses();
    try {
      for (ReplicationSession next = begin(); next != null; next = begin()) {
        String reason = next.run(() -> announce(null));
        announce(reason);
        next.cleanUp();
        awaitChange(changes(), pauses.nextNanos());
      }
    } catch (InterruptedException e) {
      announce("its thread was interrupted");
    }
  }

  private synchronized @Nullable ReplicationSession begin() {
    if (session != null) {
      // It has ended already, unless the heap was too full for that.
      streaming = false;
      session.end("the heap was full");
    }
    session = closed ? null : new ReplicationSession(source);
    return session;
  }

  private synchronized void announce(@Nullable String whyEnded) {
    streaming = whyEnded == null;
    failure = whyEnded;
    changes++;
    notifyAll();
  }

  /** Returns the session that is streaming. Waits for the first, and throws while there is none. */
  public synchronized ReplicationSession session() throws SQLException, InterruptedException {
    while (!streaming && failure == null) {
      wait();
    }
    if (!streaming || session == null) {
      throw new SQLException(failure);
    }
    return session;
  }

  /** Returns how often a session has begun or ceased to stream. */
  public synchronized long changes() {
    return changes;
  }

  /** Waits at most that long for {@link #changes} to be more than {@code seen}. */
  public synchronized void awaitChange(long seen, long nanos) throws InterruptedException {
    long deadline = System.nanoTime() + nanos;
    for (long left = nanos; left > 0 && changes == seen && !closed; ) {
      NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
    }
  }

  public void leave() {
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
