package io.bloomgate.postgres.internal.stream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.postgres.internal.server.FeedConnector;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * A temporary replication slot and its stream. The server drops the slot with the connection, so a
 * dead process holds no WAL. In return a slot cannot be resumed, and each new one costs a scan.
 *
 * <p>The slot's own snapshot is not used for that scan, because columns join a running stream at
 * any time. {@link ReplicationSession#openColumn} closes the gap between scan and stream instead.
 *
 * <p>This class speaks the replication protocol itself, since the driver's stream hides the
 * keepalives that say how far the server has decoded. One thread calls {@link #read}, and the
 * heartbeat's thread calls {@link #await}.
 */
final class ReplicationSlot {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final byte DATA = 'w';
  private static final byte KEEPALIVE = 'k';

  /** A read that takes longer has found the socket empty. */
  private static final long BLOCKED_NANOS = 30_000;

  private static final long STATUS_NANOS = SECONDS.toNanos(1);
  private static final long PAUSE_NANOS = MILLISECONDS.toNanos(5);
  private static final int STATUS_BYTES = 2 + 4 * Long.BYTES;
  private static final long MICROS_BEFORE_2000 = 946_684_800_000_000L;

  private final CopyDual copy;

  /** Every commit before this place in the log has been reported. */
  private volatile long position;

  private volatile long released;
  private volatile long awaited = Long.MAX_VALUE;
  private volatile long waitExpectedNanos = System.nanoTime();
  private volatile @Nullable Thread waiter;
  private volatile @Nullable Thread reader;

  private ReplicationSlot(CopyDual copy) {
    this.copy = copy;
  }

  /** Makes the slot, which waits for every open transaction on the server that has written. */
  static ReplicationSlot create(SqlConnection sql, String name, String publication)
      throws SQLException {
    try {
      // The wait for the slot can be long. With this setting, and with a slot that is made by SQL
      // rather than by a replication command, the server notices if this process dies meanwhile.
      sql.execute("SET client_connection_check_interval = '1s'");
    } catch (SQLException e) {
      LOG.log(Level.DEBUG, "The server's platform cannot check connections", e);
    }
    int usualTimeout = sql.connection().getNetworkTimeout();
    sql.connection().setNetworkTimeout(Runnable::run, (int) MINUTES.toMillis(10));
    sql.strings(
        "SELECT pg_catalog.pg_create_logical_replication_slot(?::name, 'pgoutput', true)", name);
    // An idle server asks for a reply in half this time, so longer silence means a dead one.
    sql.connection().setNetworkTimeout(Runnable::run, usualTimeout);
    String start =
        "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', messages 'true', publication_names '%s')"
            .formatted(name, FeedConnector.quote(publication).replace("'", "''"));
    return new ReplicationSlot(
        sql.connection().unwrap(PGConnection.class).getCopyAPI().copyDual(start));
  }

  /**
   * Feeds the decoder until the stream ends.
   *
   * <p>Waking for each commit takes processor time from the writers. So this pauses for a moment,
   * and lets messages pile up, when three things hold: the socket has been found empty, the server
   * has sent a keepalive to say that it has nothing more, and no heartbeat is waiting.
   */
  void read(PgOutputDecoder decoder) throws SQLException {
    reader = Thread.currentThread();
    long statusNanos = System.nanoTime();
    long lastNanos = statusNanos;
    boolean drained = false;
    for (byte[] bytes = copy.readFromCopy(); bytes != null; bytes = copy.readFromCopy()) {
      boolean replyNow = handle(ByteBuffer.wrap(bytes), decoder);
      long now = System.nanoTime();
      if (replyNow || now - statusNanos > STATUS_NANOS) {
        sendStatus();
        statusNanos = now;
      }
      drained |= now - lastNanos > BLOCKED_NANOS;
      lastNanos = now;
      if (drained && bytes[0] == KEEPALIVE && mayPause()) {
        LockSupport.parkNanos(PAUSE_NANOS);
        drained = false;
        lastNanos = System.nanoTime();
      }
    }
  }

  /** Returns whether the server asks for a status. */
  private boolean handle(ByteBuffer message, PgOutputDecoder decoder) throws SQLException {
    byte type = message.get();
    if (type == KEEPALIVE) {
      advance(message.getLong());
      return message.get(1 + 2 * Long.BYTES) != 0;
    }
    if (type != DATA) {
      throw new SQLException("Unknown replication message " + (char) type);
    }
    advance(decoder.decode(message.position(1 + 3 * Long.BYTES)));
    return false;
  }

  private boolean mayPause() {
    return awaited == Long.MAX_VALUE && System.nanoTime() - waitExpectedNanos > PAUSE_NANOS;
  }

  /** Keeps the reader from pausing, as a heartbeat may be about to wait for the stream. */
  void expectWait() {
    boolean pausing = mayPause();
    waitExpectedNanos = System.nanoTime();
    if (pausing) {
      LockSupport.unpark(reader);
    }
  }

  private void advance(long to) {
    if (to > position) {
      position = to;
      if (to >= awaited) {
        LockSupport.unpark(waiter);
      }
    }
  }

  /** Tells the server that the released part of the log is written, flushed and applied. */
  private void sendStatus() throws SQLException {
    long done = released;
    ByteBuffer status = ByteBuffer.allocate(STATUS_BYTES).put((byte) 'r');
    status.putLong(done).putLong(done).putLong(done);
    status.putLong(1000 * System.currentTimeMillis() - MICROS_BEFORE_2000);
    copy.writeToCopy(status.array(), 0, STATUS_BYTES);
    copy.flushCopy();
  }

  long position() {
    return position;
  }

  /** Lets the server recycle the log before a position. */
  void release(long before) {
    released = before;
  }

  /** Returns whether the stream has reached a position, after at most that long. For one thread. */
  boolean await(long target, long nanos) {
    waiter = Thread.currentThread();
    awaited = target;
    if (position < target) {
      LockSupport.unpark(reader);
      LockSupport.parkNanos(nanos);
    }
    awaited = Long.MAX_VALUE;
    return position >= target;
  }

  /** Ends the wait of {@link #await}, for a stream that has ended. */
  void wake() {
    LockSupport.unpark(waiter);
  }
}
