package io.bloomgate.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.internal.jdbc.Transaction.ColumnWrite;
import io.bloomgate.spring.internal.sql.Effects;
import io.bloomgate.spring.internal.sql.Effects.Trait;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * Follows the transactions of one borrowed connection. A transaction has ended when the server says
 * that the session is idle, so {@code BEGIN} and {@code COMMIT} may also be sent as SQL.
 *
 * <p>The lock covers the bookkeeping, and is not held while a statement runs.
 */
final class WatchedConnection extends Forwarder<Connection> {
  private static final Facade<Connection> FACADE =
      new Facade<>(
          Connection.class,
          Facade.named(
              "createStatement",
              "prepareStatement",
              "prepareCall",
              "commit",
              "setAutoCommit",
              "rollback",
              "getMetaData",
              "createArrayOf",
              "close",
              "abort",
              "setSchema",
              "setTransactionIsolation"));

  /** What the application holds. */
  final Connection facade = FACADE.of(this);

  private final Watch watch;
  private final DataSource source;
  private final BaseConnection driver;

  private volatile boolean snapshot;
  private volatile boolean wrote;
  private volatile boolean closed;

  // Guarded by this.
  private @Nullable Transaction transaction;
  private @Nullable ReturnedKeys awaited;
  private int running;
  private boolean escaped;

  /** One string of SQL with its values. */
  record Command(String sql, Parameters parameters) {}

  private WatchedConnection(Watch watch, DataSource source, Connection target) throws SQLException {
    super(target);
    this.watch = watch;
    this.source = source;
    this.driver = target.unwrap(BaseConnection.class);
  }

  /** Returns the connection itself if it is watched already, or is not PostgreSQL's. */
  static Connection of(Watch watch, DataSource source, Connection target) throws SQLException {
    return target.isWrapperFor(WatchedConnection.class)
            || !target.isWrapperFor(BaseConnection.class)
        ? target
        : new WatchedConnection(watch, source, target).facade;
  }

  @Override
  @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "createStatement", "prepareStatement", "prepareCall" -> {
        return newStatement(method, arguments);
      }
      case "commit", "setAutoCommit" -> {
        return mayEnd(method, arguments, false);
      }
      case "rollback" -> {
        return mayEnd(method, arguments, arguments.length == 0);
      }
      case "getMetaData", "createArrayOf" -> {
        return Derived.watched(this, forward(method, arguments));
      }
      case "close", "abort" -> close();
      case "setSchema" -> {
        if (!String.valueOf(arguments[0]).equals(target.getSchema())) {
          announce("SET SCHEMA ''");
        }
      }
      case "setTransactionIsolation" -> {
        forward(method, arguments);
        snapshot = (Integer) arguments[0] > Connection.TRANSACTION_READ_COMMITTED;
        claimThread();
        return null;
      }
      default -> {}
    }
    return forward(method, arguments);
  }

  private Object newStatement(Method method, Object[] arguments) throws Throwable {
    Statement statement = (Statement) requireNonNull(forward(method, arguments));
    if (arguments.length > 1 && statement.getResultSetConcurrency() == ResultSet.CONCUR_UPDATABLE) {
      escape();
    }
    String sql = arguments.length > 0 && arguments[0] instanceof String text ? text : null;
    return new WatchedStatement(this, statement, sql).as(method.getReturnType());
  }

  private @Nullable Object mayEnd(Method method, Object[] arguments, boolean rollback)
      throws Throwable {
    giveUpOnKeys();
    boolean rolledBack = false;
    try {
      Object result = forward(method, arguments);
      rolledBack = rollback;
      return result;
    } finally {
      settle(rolledBack);
    }
  }

  /**
   * Call before the commands are sent, and {@link #executed} afterwards. Returns what is to read
   * the keys that only their result can show, if there are any.
   */
  synchronized @Nullable ReturnedKeys executing(List<Command> commands) throws SQLException {
    giveUpOnKeys();
    if (!closed && transaction == null) {
      transaction = new Transaction(watch);
    }
    Transaction current = transaction;
    List<ColumnWrite<?>> columns = new ArrayList<>(0);
    try {
      if (current != null && watch.concerns(source, driver)) {
        current.mayHaveCommitted |= driver.getAutoCommit();
        for (Command command : commands) {
          Effects effects =
              driver.getStandardConformingStrings() || command.sql.indexOf('\\') < 0
                  ? current.effectsOf(command.sql)
                  : Effects.ANYTHING;
          current.announce(effects, command.parameters, columns);
          noteView(effects);
        }
      }
    } catch (SQLException | RuntimeException e) {
      settle(false);
      throw e;
    }
    running++;
    if (current != null && !columns.isEmpty()) {
      awaited = new ReturnedKeys(this, columns, current.mayHaveCommitted);
    }
    return awaited;
  }

  synchronized void executed() {
    running--;
    settle(false);
  }

  private void noteView(Effects effects) {
    if (effects.has(Trait.SETS_DEFAULT_SNAPSHOT)) {
      watch.ownViews.snapshotsByDefault();
    }
    if (effects.has(Trait.SETS_SNAPSHOT)) {
      snapshot = true;
    }
    if (effects.has(Trait.WRITES) && watch.hasOtherWriters()) {
      wrote = true;
    }
    claimThread();
  }

  private void claimThread() {
    if (hasOwnView()) {
      watch.ownViews.add(this);
    }
  }

  boolean hasOwnView() {
    return (snapshot || wrote) && !closed;
  }

  /** Treats a call of the JDBC API as this SQL. */
  private void announce(String sql) throws SQLException {
    executing(List.of(new Command(sql, Parameters.NONE)));
    executed();
  }

  @Override
  synchronized void escape() throws SQLException {
    escaped = true;
    announce("DO ''");
  }

  synchronized void keysSettled(ReturnedKeys keys, boolean complete) {
    if (keys.equals(awaited)) {
      awaited = null;
      keys.finish(complete);
      settle(false);
    }
  }

  private synchronized void giveUpOnKeys() {
    if (awaited != null) {
      keysSettled(awaited, false);
    }
  }

  private synchronized void settle(boolean rolledBack) {
    Transaction current = transaction;
    if (current == null || running > 0 || awaited != null || (escaped && !closed)) {
      return;
    }
    boolean alive = !driver.getQueryExecutor().isClosed();
    boolean idle = alive && driver.getTransactionState() == TransactionState.IDLE;
    if (idle || !alive || closed) {
      transaction = null;
      wrote = false;
      if (idle) {
        current.end(rolledBack);
      } else {
        current.endUnseen();
      }
    }
  }

  /** Runs before the pool has the connection back, and may lend it to another thread. */
  private synchronized void close() {
    closed = true;
    giveUpOnKeys();
    settle(false);
    if (transaction != null) {
      transaction.endUnseen();
      transaction = null;
    }
  }
}
