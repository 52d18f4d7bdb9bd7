package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.internal.gate.Backend;
import io.bloomgate.dao.internal.gate.KeyComparison;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import io.bloomgate.dao.internal.gate.ValueCache;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.background.StartCheck;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One gate's backend on a column. Before each scan it checks the column against the gate again. */
final class ColumnScan<K> implements Backend<K> {
  private final KeyColumn<K> keys;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final ValueCache cache;
  private final ScheduledExecutorService executor;
  private final AtomicBoolean checked = new AtomicBoolean();

  /** Null until a check has found a database that can list its snapshots. */
  private volatile @Nullable OldSnapshots oldSnapshots;

  private volatile boolean knownDatabase;
  private volatile boolean closed;

  /** Guarded by this. */
  private @Nullable SqlConnection inUse;

  ColumnScan(
      KeyColumn<K> keys,
      KeyEncoder<K> encoder,
      Segments segments,
      ScheduledExecutorService executor,
      ValueCache cache) {
    this.keys = keys;
    this.encoder = encoder;
    this.segments = segments;
    this.cache = cache;
    this.executor = executor;
    // Until the column is known, a write cannot tell which entries it changes.
    cache.beginBypass();
  }

  @Override
  public void refuseIfUnsafe() {
    // On the thread of the scans, so that a locked table blocks one connection and not two.
    StartCheck.run(executor, GateException.class, () -> checkAndScan(null));
  }

  @Override
  public Runnable admitScan() throws InterruptedException {
    return ScanAdmission.of(keys.source()).admit();
  }

  @Override
  public void forEach(Consumer<K> sink) throws SQLException {
    try {
      checkAndScan(sink);
    } catch (GateException refusal) {
      // The column has changed, so the filter in use may be wrong for it.
      if (segments.stats().filteredSegments() > 0) {
        segments.invalidate();
      }
      throw refusal;
    }
  }

  private Column checkAndScan(@Nullable Consumer<K> sink) throws SQLException {
    return BorrowedConnection.use(
        keys.source(),
        (sql, dialect) -> {
          beginUse(sql);
          try {
            Column column = keys.find(sql);
            learn(keys.compare(sql, dialect, column, encoder), dialect.oldSnapshotsQuery());
            knownDatabase = !(dialect instanceof UntestedDialect);
            return keys.scan(sql, dialect, column, sink);
          } finally {
            endUse();
          }
        });
  }

  private void learn(KeyComparison<K> comparison, @Nullable String oldSnapshotsQuery) {
    encoder.learn(comparison, key -> segments.kept().add(segments.hash(key)));
    if (oldSnapshotsQuery == null) {
      oldSnapshots = null;
    } else if (oldSnapshots == null) {
      oldSnapshots =
          new OldSnapshots(keys.source(), oldSnapshotsQuery, segments, executor, () -> closed);
    }
    if (checked.compareAndSet(false, true)) {
      cache.endBypass();
    }
  }

  @Override
  public boolean isKnownDatabase() {
    return knownDatabase;
  }

  @Override
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public @Nullable Set<String> openTransactions() throws SQLException {
    return BorrowedConnection.use(keys.source(), OpenTransactions::list);
  }

  @Override
  public boolean listsOldSnapshots() {
    return oldSnapshots != null;
  }

  @Override
  public void outlastOldSnapshots() throws SQLException, InterruptedException {
    Objects.requireNonNull(oldSnapshots).outlast();
  }

  private synchronized void beginUse(SqlConnection sql) throws SQLException {
    if (closed) {
      throw new SQLException("The gate is closed");
    }
    inUse = sql;
  }

  private synchronized void endUse() {
    inUse = null;
  }

  /** A scan ends at its next key. One that waits, as for a lock, has its connection cut. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failure.
  public synchronized void close() {
    closed = true;
    if (inUse != null) {
      DaemonThreads.dedicated().schedule(this::abort, 1, TimeUnit.SECONDS);
    }
  }

  private synchronized void abort() {
    if (inUse != null) {
      inUse.abort();
    }
  }
}
