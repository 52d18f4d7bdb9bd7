package io.bloomgate.postgres.internal.stream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.postgres.internal.server.Prerequisites;
import io.bloomgate.postgres.internal.server.Publication;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Confirms, round after round, that a session has reported every key that has been committed.
 *
 * <p>The stream always lags behind the commits, so a filter that is fed by it cannot be trusted on
 * its own. A strict lookup therefore waits for a round that begins after the lookup did. This wait
 * is the <i>fence</i>, and all lookups that are waiting share one round. A lookup under a lease
 * does not wait, but needs a round that began no longer ago than the lease allows.
 *
 * <p>A round has four steps:
 *
 * <ol>
 *   <li>It reads the end of the log. That lies past the commit record of every visible transaction,
 *       whether or not the record has been flushed.
 *   <li>If the stream is short of that place, the same query commits a message behind it. This
 *       flushes the log, without which the server would not decode it.
 *   <li>It checks the {@link CatalogFingerprint} of each column, and ends those that have changed,
 *       because a schema change can bring keys that are not in the stream. The check is skipped if
 *       no transaction has ended since the last one.
 *   <li>It waits until the stream has passed the message. Commits are decoded in the order of the
 *       log, so every earlier key has then been given to its gate.
 * </ol>
 *
 * <p>One thread calls {@link #runRound} in a loop. The other methods are thread-safe.
 */
final class Heartbeat {

  /** Lookups give up on a round that takes longer, and ask the database. */
  private static final long LOOKUP_WAIT_NANOS = MILLISECONDS.toNanos(50);

  private static final long LAG_POLL_NANOS = MILLISECONDS.toNanos(250);

  /** Takes the position that the stream has reached. Its columns are those of {@link Reply}. */
  private static final String QUERY =
      """
      SELECT pg_catalog.pg_current_snapshot()::text,
        CASE WHEN (pg_catalog.pg_current_wal_insert_lsn() - '0/0')::bigint > ?
          THEN (pg_catalog.pg_logical_emit_message(true, 'bloomgate', ''::text) - '0/0')::bigint END,
      """
          + Prerequisites.ANY_STANDBY_COUNTS;

  /** {@code message} is where the heartbeat's message is in the log, or 0 if none was needed. */
  private record Reply(TransactionSnapshot snapshot, long message, boolean anyStandbyCounts) {}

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

  private final SqlConnection sql;
  private final ReplicationSlot slot;
  private final Publication publication;

  // Written under this object's lock.
  private volatile List<ColumnStream> columns = List.of();
  private volatile @Nullable String whyEnded;
  private Round next = new Round(1);
  private boolean requested;

  private volatile boolean running;
  private volatile long sentNanos;
  private volatile @Nullable Thread awaitingLookups;

  Heartbeat(SqlConnection sql, ReplicationSlot slot, Publication publication) {
    this.sql = sql;
    this.slot = slot;
    this.publication = publication;
  }

  List<ColumnStream> columns() {
    return columns;
  }

  synchronized void add(ColumnStream column) {
    List<ColumnStream> more = new ArrayList<>(columns);
    more.add(column);
    columns = more;
    if (whyEnded != null) {
      column.end(whyEnded);
    }
    notifyAll();
  }

  synchronized void remove(ColumnStream column) {
    columns = columns.stream().filter(other -> !other.equals(column)).toList();
  }

  /** Returns a round that has not begun, and that will confirm this column. */
  synchronized Round request(ColumnStream column) {
    column.wantsRound = true;
    if (!requested) {
      requested = true;
      notifyAll();
    }
    return next;
  }

  boolean isLate() {
    return running && System.nanoTime() - sentNanos > LOOKUP_WAIT_NANOS;
  }

  boolean fence(ColumnStream column) throws InterruptedException {
    Round round = request(column);
    round.lookups.incrementAndGet();
    try {
      return round.done.await(LOOKUP_WAIT_NANOS, NANOSECONDS) && column.isConfirmedBy(round.number);
    } finally {
      if (round.lookups.decrementAndGet() == 0) {
        LockSupport.unpark(awaitingLookups);
      }
    }
  }

  /** Waits until a round is due, and runs it. Returns false once the session has ended. */
  boolean runRound() throws SQLException, InterruptedException {
    List<ColumnStream> due = new ArrayList<>();
    Round round = awaitRound(due);
    long sent = System.nanoTime();
    sentNanos = sent;
    running = true;
    Reply reply;
    try {
      reply = send(slot.position());
      if (checkSchemaAndAwaitStream(reply, due)) {
        ColumnStream.Confirmation confirmation = new ColumnStream.Confirmation(round.number, sent);
        due.forEach(column -> column.confirm(confirmation));
      }
    } finally {
      running = false;
      round.done.countDown();
    }
    if (reply.message != 0) {
      awaitLookupsWaking(round, System.nanoTime() - sent);
    }
    return whyEnded == null;
  }

  /**
   * After a round that had to write, lets its lookups wake before the next round begins. Otherwise
   * the first thread to come back with a new lookup would have that round to itself, and the others
   * would wait for two.
   */
  private void awaitLookupsWaking(Round round, long nanos) {
    awaitingLookups = Thread.currentThread();
    long deadline = System.nanoTime() + Math.min(nanos, LOOKUP_WAIT_NANOS / 10);
    while (round.lookups.get() > 0 && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(deadline - System.nanoTime());
    }
    awaitingLookups = null;
  }

  /**
   * Waits for a request or for a column to fall due, and fills {@code due} with those to confirm.
   */
  private synchronized Round awaitRound(List<ColumnStream> due) throws InterruptedException {
    long idleUntil = System.nanoTime() + ColumnStream.LONGEST_INTERVAL_NANOS;
    while (!requested && whyEnded == null) {
      long now = System.nanoTime();
      long left = idleUntil - now;
      for (ColumnStream column : columns) {
        left = Math.min(left, column.dueNanos - now);
      }
      if (left <= 0) {
        break;
      }
      NANOSECONDS.timedWait(this, left);
    }
    long now = System.nanoTime();
    for (ColumnStream column : columns) {
      // A column that is nearly due is included, so that columns share their rounds.
      if (column.wantsRound || column.dueNanos - now < column.intervalNanos / 4) {
        column.wantsRound = false;
        column.dueNanos = now + column.intervalNanos;
        due.add(column);
      }
    }
    Round round = next;
    next = new Round(round.number + 1);
    requested = false;
    return round;
  }

  /** Takes steps 3 and 4. Returns false if the session ends first. */
  private boolean checkSchemaAndAwaitStream(Reply reply, List<ColumnStream> due)
      throws SQLException {
    for (ColumnStream column : due) {
      checkFingerprint(column, reply.snapshot);
    }
    long polled = System.nanoTime();
    while (!slot.await(reply.message, LAG_POLL_NANOS)) {
      if (whyEnded != null) {
        return false;
      }
      // A stream that is far behind must still release the log and learn which commits are
      // visible, so it goes on sending heartbeats, without a message.
      if (System.nanoTime() - polled >= LAG_POLL_NANOS) {
        send(Long.MAX_VALUE);
        polled = System.nanoTime();
      }
    }
    return true;
  }

  /** Sends a heartbeat, with a message if the log goes on after {@code reached}. */
  private Reply send(long reached) throws SQLException {
    slot.expectWait();
    long position = slot.position();
    Reply reply =
        sql.rows(
                QUERY,
                row ->
                    new Reply(
                        new TransactionSnapshot(row.getString(1)),
                        row.getLong(2),
                        row.getBoolean(3)),
                reached)
            .get(0);
    // If the server counted this stream as a synchronous standby, it would take the release as
    // word that those commits are safely stored. So this is checked before each one.
    if (reply.anyStandbyCounts) {
      throw Prerequisites.anyStandbyCounts();
    }
    slot.release(position);
    columns.forEach(column -> column.invisibleCommits.forgetVisible(reply.snapshot));
    return reply;
  }

  private void checkFingerprint(ColumnStream column, TransactionSnapshot snapshot)
      throws SQLException {
    if (column.checkedAt == null || !column.checkedAt.sameAs(snapshot)) {
      if (!publication.fingerprint(sql, column.fingerprint.location()).equals(column.fingerprint)) {
        column.end("the table or its publication has been altered");
      }
      column.checkedAt = snapshot;
    }
  }

  /** Ends every column, and any that is added later. The first reason stands. */
  synchronized void end(String reason) {
    if (whyEnded == null) {
      whyEnded = reason;
      columns.forEach(column -> column.end(reason));
      next.done.countDown();
      notifyAll();
      slot.wake();
    }
  }
}
