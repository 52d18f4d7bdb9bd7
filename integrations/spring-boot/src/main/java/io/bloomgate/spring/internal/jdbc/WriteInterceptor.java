package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.dao.internal.jdbc.BorrowedConnection;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.gate.GatedColumns;
import io.bloomgate.spring.internal.gate.RetryQueue;
import io.bloomgate.spring.internal.sql.SqlEffects;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * What the watched connections of one application share: which database is gated, and what to do
 * about a way to it that cannot be watched. Thread-safe.
 */
public final class WriteInterceptor {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  final GatedColumns columns;
  final IsolatedThreads isolatedThreads = new IsolatedThreads();

  private final RetryQueue retries;
  private final AtomicBoolean warnedOfUnwatched = new AtomicBoolean();
  private volatile @Nullable Attachment attachment;

  /** The data sources that have shown that they do not lead to PostgreSQL. */
  private final Set<DataSource> otherProducts = ConcurrentHashMap.newKeySet();

  /** The statements that {@link #seesStatementsOf} has sent, and no connection has reported. */
  private final Set<String> awaitedProbes = ConcurrentHashMap.newKeySet();

  private record Attachment(DataSource pool, String database, boolean soleWriter) {}

  public WriteInterceptor(GatedColumns columns, RetryQueue retries) {
    this.columns = columns;
    this.retries = retries;
  }

  /** Names the database whose gates are about to be added. Until then, it may be any. */
  public void attach(DataSource pool, DatabaseQueries.Facts facts, boolean soleWriter) {
    attachment = new Attachment(pool, facts.database(), soleWriter);
    if (facts.isolation() > Connection.TRANSACTION_READ_COMMITTED) {
      isolatedThreads.snapshotsByDefault();
    }
  }

  /** Sends a statement through a data source, and returns whether a watched connection saw it. */
  public boolean seesStatementsOf(DataSource source) throws SQLException {
    String probe = "SHOW server_version /* " + UUID.randomUUID() + " */";
    awaitedProbes.add(probe);
    try {
      return BorrowedConnection.use(
          source,
          sql -> {
            sql.execute(probe);
            return !awaitedProbes.contains(probe);
          });
    } finally {
      awaitedProbes.remove(probe);
    }
  }

  /** Reports SQL that a watched connection is about to send. */
  void saw(String sql) {
    if (!awaitedProbes.isEmpty()) {
      awaitedProbes.removeIf(sql::contains);
    }
  }

  /** Passes lookups through for good, unless that bean shows that it leads to another database. */
  public void beanIsUnwatched(String bean, DataSource source) {
    try (Connection connection = source.getConnection()) {
      if (!mayWriteGatedDatabase(source, connection)) {
        return;
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The DataSource " + bean + " could not be asked where it leads", e);
    }
    columns.passThroughForGood(
        "the DataSource bean "
            + bean
            + " was made too early to be watched; let Spring make it after the bean post-processors");
  }

  /**
   * Passes lookups through until that connection is closed and its transaction has ended, unless it
   * leads to another database.
   */
  void connectionIsUnwatched(DataSource source, Connection connection) throws SQLException {
    if (!mayWriteGatedDatabase(source, connection)) {
      return;
    }
    if (warnedOfUnwatched.compareAndSet(false, true)) {
      LOG.warn(
          "Lookups pass through while the application holds a "
              + connection.getClass().getName()
              + ", which cannot be watched, and each one costs a scan; take connections through the"
              + " interface DataSource");
    }
    TransactionWrites transaction = new TransactionWrites(columns);
    transaction.announce(
        SqlEffects.ANYTHING,
        BoundParameters.NONE,
        () ->
            "the application holds a "
                + connection.getClass().getName()
                + ", which cannot be watched",
        new ArrayList<>());
    retries.add(
        () -> {
          boolean closed = connection.isClosed();
          if (closed) {
            transaction.endOnceServerHas();
          }
          return closed;
        });
  }

  /** Passes lookups through for good, unless that source is known not to lead to PostgreSQL. */
  void wayToConnectIsUnwatched(DataSource source, String method) {
    if (!otherProducts.contains(source)) {
      columns.passThroughForGood(
          source.getClass().getSimpleName()
              + "."
              + method
              + " has given the application a way to connect that cannot be watched");
    }
  }

  private boolean mayWriteGatedDatabase(DataSource source, Connection connection)
      throws SQLException {
    if (!connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
      otherProducts.add(source);
      return false;
    }
    return mayBeGatedDatabase(source, connection);
  }

  /** For a connection to PostgreSQL. A database of the same name counts, on whichever server. */
  boolean mayBeGatedDatabase(DataSource source, Connection connection) throws SQLException {
    Attachment current = attachment;
    return current == null
        || current.pool.equals(source)
        || current.database.equals(connection.getCatalog());
  }

  /** Returns whether other processes may have changed the schema since the catalog was read. */
  boolean hasOtherWriters() {
    Attachment current = attachment;
    return current != null && !current.soleWriter;
  }

  /** Returns whether this thread may see other rows than the newest committed ones. */
  public boolean isThreadIsolated() {
    return isolatedThreads.includesCurrent();
  }
}
