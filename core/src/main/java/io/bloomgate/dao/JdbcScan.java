package io.bloomgate.dao;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.StartCheck;
import java.sql.SQLException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One gate's scan of {@link JdbcKeys}, which first checks the column against its settings. */
final class JdbcScan<K> implements KeyScan<K> {
  private final JdbcKeys<K> keys;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final ValueCache cache;
  private final OldSnapshots oldSnapshots;
  private final AtomicBoolean checked = new AtomicBoolean();
  private volatile boolean postgres;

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
    this.oldSnapshots = new OldSnapshots(keys.source, segments, executor);
    // Until the column is known, a write cannot tell which entries it changes.
    cache.beginBypass();
  }

  /** Throws only for a column that is known to be unsafe. Other trouble is the scan's to report. */
  void refuseIfUnsafe() {
    StartCheck.run(GateException.class, () -> keys.inspect(this::check, null));
  }

  @Override
  public void forEach(Consumer<K> sink) throws SQLException {
    try {
      keys.inspect(this::check, sink);
    } catch (GateException refusal) {
      // The filter in use rests on what no longer holds.
      if (segments.stats().filteredSegments() > 0) {
        segments.invalidate();
      }
      throw refusal;
    }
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

  void close() {
    oldSnapshots.close();
  }
}
