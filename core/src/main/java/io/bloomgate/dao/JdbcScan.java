package io.bloomgate.dao;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.StartCheck;
import io.bloomgate.internal.UpkeepThreads;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One gate's scan of {@link JdbcKeys}, which first checks the column against its settings. */
final class JdbcScan<K> implements KeyScan<K> {
  private final JdbcKeys<K> keys;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final ValueCache cache;
  private final OldSnapshots oldSnapshots;
  private final AtomicBoolean checked = new AtomicBoolean();
  private final ScheduledExecutorService executor;
  private volatile boolean postgres;

  // Guarded by this.
  private @Nullable Connection borrowed;
  private boolean closed;

  JdbcScan(
      JdbcKeys<K> keys,
      KeyEncoder<K> encoder,
      Segments segments,
      ScheduledExecutorService executor,
      ValueCache cache) {
    this.keys = keys;
    this.encoder = encoder;
    this.segments = segments;
    this.cache = cache;
    this.executor = executor;
    this.oldSnapshots = new OldSnapshots(keys.source, segments, executor);
    // Until the column is known, a write cannot tell which entries it changes.
    cache.beginBypass();
  }

  /** Throws only for a column that is known to be unsafe. Other trouble is the scan's to report. */
  void refuseIfUnsafe() {
    // On the thread of the scans, so that a locked table blocks one connection and not two.
    StartCheck.run(executor, GateException.class, () -> inspect(null));
  }

  @Override
  public void forEach(Consumer<K> sink) throws SQLException {
    try {
      inspect(sink);
    } catch (GateException refusal) {
      // The filter in use rests on what no longer holds.
      if (segments.stats().filteredSegments() > 0) {
        segments.invalidate();
      }
      throw refusal;
    }
  }

  private JdbcKeys.Location inspect(@Nullable Consumer<K> sink) throws SQLException {
    return Database.use(
        keys.source,
        database -> {
          borrow(database.connection);
          try {
            return keys.inspect(database, this::check, sink);
          } finally {
            giveBack();
          }
        });
  }

  private synchronized void borrow(Connection connection) throws SQLException {
    if (closed) {
      throw new SQLException("The gate is closed");
    }
    borrowed = connection;
  }

  private synchronized void giveBack() {
    borrowed = null;
  }

  private void check(Database database, Column column) throws SQLException {
    encoder.learn(
        keys.compare(database, column, encoder), key -> segments.kept().add(segments.hash(key)));
    postgres = database.dialect instanceof PostgresDialect;
    if (checked.compareAndSet(false, true)) {
      cache.endBypass();
    }
  }

  /**
   * Returns whether {@link #outlastOldSnapshots} does anything. Known before a scan's first key.
   */
  boolean listsOldSnapshots() {
    return postgres;
  }

  void outlastOldSnapshots() throws SQLException, InterruptedException {
    if (postgres) {
      oldSnapshots.outlast();
    }
  }

  /** A scan ends at its next key. One that waits, as for a lock, has its connection cut. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failure.
  synchronized void close() {
    closed = true;
    oldSnapshots.close();
    if (borrowed != null) {
      UpkeepThreads.dedicated().schedule(this::abort, 1, TimeUnit.SECONDS);
    }
  }

  private synchronized void abort() {
    try {
      if (borrowed != null) {
        borrowed.abort(Runnable::run);
      }
    } catch (SQLException e) {
      Gate.LOG.log(Level.DEBUG, "A scan's connection could not be cut", e);
    }
  }
}
