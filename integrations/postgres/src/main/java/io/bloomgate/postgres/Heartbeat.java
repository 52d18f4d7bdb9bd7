package io.bloomgate.postgres;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Proves, round after round, that a session's taps have reported all that was committed.
 *
 * <p><b>Why a strict lookup misses no commit.</b> It waits for a round that begins after it did.
 * The round reads the end of the log, which lies past the commit record of every visible
 * transaction, flushed or not. If the stream is short of that place, the round commits a message
 * behind it, which flushes the log, and waits until the stream has passed the message. Commits are
 * decoded in the order of the log, so every earlier key has then been given to the gate. Keys that
 * came by a schema change are not in the stream, but they change the fingerprint, which the round
 * checks unless no transaction has ended since the last check.
 */
final class Heartbeat {
  static final long IDLE_NANOS = SECONDS.toNanos(1);

  /** Lookups give up on a round that takes longer, and ask the database. */
  private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(50);

  private static final long LAG_POLL_NANOS = MILLISECONDS.toNanos(250);

  private static final String BEAT =
      """
      SELECT pg_catalog.pg_current_snapshot()::text,
        CASE WHEN (pg_catalog.pg_current_wal_insert_lsn() - '0/0')::bigint > ?
          THEN (pg_catalog.pg_logical_emit_message(true, 'bloomgate', ''::text) - '0/0')::bigint END,
      """
          + Prerequisites.ANY_STANDBY_COUNTS;

  /** {@code message} is where the heartbeat's message is in the log, or 0 if none was needed. */
  private record Reply(Snapshot snapshot, long message, boolean anyStandbyCounts) {}

  /** One heartbeat, shared by all who asked for one before it was sent. */
  static final class Round {
    final long number;
    private final CountDownLatch done = new CountDownLatch(1);

    /** The lookups that wait for it, or have yet to wake. */
    private final AtomicInteger lookups = new AtomicInteger();

    private Round(long number) {
      this.number = number;
    }
  }

  private final Sql sql;
  private final Slot slot;
  private final Publication publication;

  // Written under this object's lock.
  private volatile List<Tap> taps = List.of();
  private volatile @Nullable String whyEnded;
  private Round next = new Round(1);
  private boolean requested;

  private volatile boolean running;
  private volatile long sentNanos;
  private volatile @Nullable Thread gathering;

  Heartbeat(Sql sql, Slot slot, Publication publication) {
    this.sql = sql;
    this.slot = slot;
    this.publication = publication;
  }

  List<Tap> taps() {
    return taps;
  }

  synchronized void add(Tap tap) {
    List<Tap> more = new ArrayList<>(taps);
    more.add(tap);
    taps = more;
    if (whyEnded != null) {
      tap.end(whyEnded);
    }
    notifyAll();
  }

  synchronized void remove(Tap tap) {
    taps = taps.stream().filter(other -> !other.equals(tap)).toList();
  }

  /** Returns a round that has not begun, and that will cover the tap. */
  synchronized Round request(Tap tap) {
    tap.wanted = true;
    if (!requested) {
      requested = true;
      notifyAll();
    }
    return next;
  }

  /** Returns whether the round under way has taken so long that a lookup should not wait. */
  boolean isLate() {
    return running && System.nanoTime() - sentNanos > PATIENCE_NANOS;
  }

  /** Returns true once the tap has reported all that was committed before this call. */
  boolean fence(Tap tap) throws InterruptedException {
    Round round = request(tap);
    round.lookups.incrementAndGet();
    try {
      return round.done.await(PATIENCE_NANOS, NANOSECONDS) && tap.isProvenBy(round.number);
    } finally {
      if (round.lookups.decrementAndGet() == 0) {
        LockSupport.unpark(gathering);
      }
    }
  }

  /** Waits until a round is due, and runs it. Returns false once the session has ended. */
  boolean beat() throws SQLException, InterruptedException {
    List<Tap> due = new ArrayList<>();
    Round round = awaitRound(due);
    long sent = System.nanoTime();
    sentNanos = sent;
    running = true;
    Reply reply;
    try {
      reply = send(slot.position());
      if (catchUp(reply, due)) {
        Tap.Proof proof = new Tap.Proof(round.number, sent);
        due.forEach(tap -> tap.prove(proof));
      }
    } finally {
      running = false;
      round.done.countDown();
    }
    if (reply.message != 0) {
      gather(round, System.nanoTime() - sent);
    }
    return whyEnded == null;
  }

  /**
   * Lets a costly round's lookups wake before the next begins. Otherwise the first to come back
   * would have that one to itself, and the rest would wait for two.
   */
  private void gather(Round round, long nanos) {
    gathering = Thread.currentThread();
    long deadline = System.nanoTime() + Math.min(nanos, PATIENCE_NANOS / 10);
    while (round.lookups.get() > 0 && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(deadline - System.nanoTime());
    }
    gathering = null;
  }

  private synchronized Round awaitRound(List<Tap> due) throws InterruptedException {
    long idleUntil = System.nanoTime() + IDLE_NANOS;
    while (!requested && whyEnded == null) {
      long now = System.nanoTime();
      long left = idleUntil - now;
      for (Tap tap : taps) {
        left = Math.min(left, tap.dueNanos - now);
      }
      if (left <= 0) {
        break;
      }
      NANOSECONDS.timedWait(this, left);
    }
    long now = System.nanoTime();
    for (Tap tap : taps) {
      // A tap that is nearly due comes along, so that taps share their rounds.
      if (tap.wanted || tap.dueNanos - now < tap.intervalNanos / 4) {
        tap.wanted = false;
        tap.dueNanos = now + tap.intervalNanos;
        due.add(tap);
      }
    }
    Round round = next;
    next = new Round(round.number + 1);
    requested = false;
    return round;
  }

  private boolean catchUp(Reply reply, List<Tap> due) throws SQLException {
    for (Tap tap : due) {
      checkFingerprint(tap, reply.snapshot);
    }
    long polled = System.nanoTime();
    while (!slot.await(reply.message, LAG_POLL_NANOS)) {
      if (whyEnded != null) {
        return false;
      }
      // A stream that is far behind must still release the log, and let scans begin.
      if (System.nanoTime() - polled >= LAG_POLL_NANOS) {
        send(Long.MAX_VALUE);
        polled = System.nanoTime();
      }
    }
    return true;
  }

  /** Sends a heartbeat, with a message if the log goes on after {@code reached}. */
  private Reply send(long reached) throws SQLException {
    slot.hurry();
    long position = slot.position();
    Reply reply =
        sql.rows(
                BEAT,
                row -> new Reply(new Snapshot(row.getString(1)), row.getLong(2), row.getBoolean(3)),
                reached)
            .get(0);
    // Checked before each release, which the server would take as a standby's word on those
    // commits.
    if (reply.anyStandbyCounts) {
      throw Prerequisites.anyStandbyCounts();
    }
    slot.release(position);
    taps.forEach(tap -> tap.unseen.forgetVisible(reply.snapshot));
    return reply;
  }

  private void checkFingerprint(Tap tap, Snapshot snapshot) throws SQLException {
    if (tap.checked == null || !tap.checked.sameAs(snapshot)) {
      if (!publication.fingerprint(sql, tap.fingerprint.location()).equals(tap.fingerprint)) {
        tap.end("the table or its publication has been altered");
      }
      tap.checked = snapshot;
    }
  }

  /** Ends every tap, now and to come. The first reason stands. */
  synchronized void end(String reason) {
    if (whyEnded == null) {
      whyEnded = reason;
      taps.forEach(tap -> tap.end(reason));
      next.done.countDown();
      notifyAll();
      slot.wake();
    }
  }
}
