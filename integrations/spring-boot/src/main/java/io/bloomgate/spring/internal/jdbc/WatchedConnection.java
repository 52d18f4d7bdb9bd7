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
import java.util.function.Predicate;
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
  private static final Predicate<Method> HANDLED =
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
          "setTransactionIsolation");

  private static final Facade<Connection> FACADE = new Facade<>(Connection.class, HANDLED);

  /** Without a pool, applications cast their connections to the driver's interfaces. */
  private static final Facade<BaseConnection> DRIVERS_FACADE =
      new Facade<>(BaseConnection.class, HANDLED.or(WatchedConnection::isDriversOwn));

  /** What the application holds. */
  final Connection facade = (target instanceof BaseConnection ? DRIVERS_FACADE : FACADE).of(this);

  private final Watch watch;
  private final DataSource source;
  private final BaseConnection driver;

  // Guarded by this.
  private final List<Thread> threads = new ArrayList<>(0);
  private boolean snapshot;
  private boolean keepsLevel;

  /** Whether the transaction has a view of its own for another reason than its snapshot. */
  private boolean ownView;

  private boolean closed;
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

  /** Returns null unless the connection is PostgreSQL's driver's, or wraps one. */
  static @Nullable Connection of(Watch watch, DataSource source, Connection target)
      throws SQLException {
    if (target.isWrapperFor(WatchedConnection.class)) {
      return target;
    }
    return target.isWrapperFor(BaseConnection.class)
        ? new WatchedConnection(watch, source, target).facade
        : null;
  }

  private static boolean isDriversOwn(Method method) {
    return method.getDeclaringClass().getName().startsWith("org.postgresql.");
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
        isolationSet((Integer) arguments[0]);
        return null;
      }
      default -> {
        if (isDriversOwn(method)) {
          escape();
        }
      }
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
    if (!watch.awaitedProbes.isEmpty()) {
      commands.forEach(command -> watch.awaitedProbes.removeIf(command.sql::contains));
    }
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
    } catch (SQLException | RuntimeException | Error e) {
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
    ownView |=
        effects.has(Trait.SETS_SEARCH_PATH_LOCALLY)
            || (effects.has(Trait.WRITES) && watch.hasOtherWriters());
    updateThreads();
  }

  private synchronized void isolationSet(int level) {
    snapshot = level > Connection.TRANSACTION_READ_COMMITTED;
    keepsLevel = snapshot;
    updateThreads();
  }

  /** Keeps the threads that use this connection from the gates while it has a view of its own. */
  private synchronized void updateThreads() {
    Thread current = Thread.currentThread();
    if (closed || !(snapshot || ownView)) {
      while (!threads.isEmpty()) {
        watch.ownViews.remove(threads.remove(threads.size() - 1), this);
      }
    } else if (!threads.contains(current)) {
      watch.ownViews.add(current, this);
      threads.add(current);
    }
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
      ownView = false;
      updateThreads();
      if (idle) {
        current.end(rolledBack);
      } else {
        current.endUnseen();
      }
    }
  }

  /** Runs before the pool has the connection back, and may lend it to another thread. */
  private synchronized void close() {
    // Tomcat's pool, for one, lends the connection again with the level that it was given.
    if (keepsLevel && !target.getClass().getName().startsWith("com.zaxxer.hikari.")) {
      watch.ownViews.snapshotsByDefault();
    }
    closed = true;
    updateThreads();
    giveUpOnKeys();
    settle(false);
    if (transaction != null) {
      transaction.endUnseen();
      transaction = null;
    }
  }
}
