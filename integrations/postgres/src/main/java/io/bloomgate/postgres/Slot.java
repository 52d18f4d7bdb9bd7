package io.bloomgate.postgres;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * A temporary replication slot and its stream. The server drops the slot with the connection, so a
 * dead process holds no WAL. It speaks the replication protocol itself, because the driver's stream
 * keeps to itself the keepalives that say how far the server has decoded.
 */
final class Slot {
  private static final byte DATA = 'w';
  private static final byte KEEPALIVE = 'k';

  /** A read that takes longer has found the socket empty. */
  private static final long BLOCKED_NANOS = 30_000;

  private static final long STATUS_NANOS = SECONDS.toNanos(1);
  private static final long NAP_NANOS = MILLISECONDS.toNanos(5);
  private static final int STATUS_BYTES = 2 + 4 * Long.BYTES;
  private static final long MICROS_BEFORE_2000 = 946_684_800_000_000L;

  private final CopyDual copy;

  /** Every commit before this place in the log has been reported. */
  private volatile long position;

  private volatile long released;
  private volatile long awaited = Long.MAX_VALUE;
  private volatile long hurriedNanos = System.nanoTime();
  private volatile @Nullable Thread waiter;
  private volatile @Nullable Thread reader;

  private Slot(CopyDual copy) {
    this.copy = copy;
  }

  /** Makes the slot, which waits for every open transaction on the server that has written. */
  static Slot create(Sql sql, String name, String publication) throws SQLException {
    try {
      // This, and making the slot by SQL, lets the server notice if this process dies meanwhile.
      sql.execute("SET client_connection_check_interval = '1s'");
    } catch (SQLException e) {
      Stream.LOG.log(Level.DEBUG, "The server's platform cannot check connections", e);
    }
    int usualTimeout = sql.connection.getNetworkTimeout();
    sql.connection.setNetworkTimeout(Runnable::run, (int) MINUTES.toMillis(10));
    sql.strings(
        "SELECT pg_catalog.pg_create_logical_replication_slot(?::name, 'pgoutput', true)", name);
    // An idle server asks for a reply in half this time, so longer silence means a dead one.
    sql.connection.setNetworkTimeout(Runnable::run, usualTimeout);
    String start =
        "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', messages 'true', publication_names '%s')"
            .formatted(name, Sql.quote(publication).replace("'", "''"));
    return new Slot(sql.connection.unwrap(PGConnection.class).getCopyAPI().copyDual(start));
  }

  /**
   * Feeds the decoder until the stream ends. When both ends have caught up and nobody waits, it
   * lets messages pile up for a moment, since waking for each commit takes time from the writers.
   */
  void read(Decoder decoder) throws SQLException {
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
      if (drained && bytes[0] == KEEPALIVE && mayNap()) {
        LockSupport.parkNanos(NAP_NANOS);
        drained = false;
        lastNanos = System.nanoTime();
      }
    }
  }

  /** Returns whether the server asks for a status. */
  private boolean handle(ByteBuffer message, Decoder decoder) throws SQLException {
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

  private boolean mayNap() {
    return awaited == Long.MAX_VALUE && System.nanoTime() - hurriedNanos > NAP_NANOS;
  }

  /** Says that someone may be about to wait for the stream. */
  void hurry() {
    boolean napping = mayNap();
    hurriedNanos = System.nanoTime();
    if (napping) {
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
