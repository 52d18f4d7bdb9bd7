package io.bloomgate.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.internal.gate.ColumnWrite;
import io.bloomgate.spring.internal.sql.SqlEffects;
import io.bloomgate.spring.internal.sql.SqlEffects.Trait;
import io.bloomgate.spring.internal.sql.SqlSummary;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * Follows the transactions of one borrowed connection.
 *
 * <p>Each statement calls {@link #beforeExecute}, which analyses its SQL and gives the keys to the
 * {@link TransactionWrites} of the current transaction. That transaction begins with its first
 * statement. It has ended when the driver reports that the server's session is idle, which is
 * checked after each statement, commit and rollback. So autocommit needs no special case, and
 * {@code BEGIN} and {@code COMMIT} may also be sent as SQL.
 *
 * <p>The lock covers the bookkeeping, and is not held while a statement runs.
 */
final class WatchedConnection extends ProxyHandler<Connection> {
  private static final Predicate<Method> HANDLED =
      ProxyClass.named(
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

  private static final ProxyClass<Connection> PROXIES = new ProxyClass<>(Connection.class, HANDLED);

  /** Without a pool, applications cast their connections to the driver's interfaces. */
  private static final ProxyClass<BaseConnection> DRIVERS_PROXIES =
      new ProxyClass<>(BaseConnection.class, HANDLED.or(WatchedConnection::isDriversOwn));

  /** What the application holds. */
  final Connection proxy = (target instanceof BaseConnection ? DRIVERS_PROXIES : PROXIES).of(this);

  private final WriteInterceptor interceptor;
  private final DataSource source;
  private final BaseConnection driver;

  // Guarded by this.
  private @Nullable TransactionWrites transaction;
  private boolean closed;

  /** The number of statements that are being executed. */
  private int running;

  /** Reads the keys from the result of the last statement, until it has them all. */
  private @Nullable ReturnedKeys awaited;

  /** Whether the application has got hold of something through which it can write unwatched. */
  private boolean hasUnwatchedAccess;

  /** Whether the isolation level is above {@code READ COMMITTED}. */
  private boolean snapshot;

  private boolean snapshotSetByJdbc;

  /** Whether the transaction has one of the other reasons that {@link IsolatedThreads} gives. */
  private boolean isolatedOtherwise;

  /** The threads that this connection has added to {@link IsolatedThreads}. */
  private final List<Thread> threads = new ArrayList<>(0);

  /**
   * One string of SQL with its values.
   *
   * @param cause gives the words for it in a gate's reason to pass through
   */
  record Command(String sql, BoundParameters parameters, Supplier<String> cause) {
    Command(String sql, BoundParameters parameters) {
      this(sql, parameters, () -> SqlSummary.of(sql));
    }
  }

  private WatchedConnection(WriteInterceptor interceptor, DataSource source, Connection target)
      throws SQLException {
    super(target);
    this.interceptor = interceptor;
    this.source = source;
    this.driver = target.unwrap(BaseConnection.class);
  }

  /** Returns null unless the connection is PostgreSQL's driver's, or wraps one. */
  static @Nullable Connection of(WriteInterceptor interceptor, DataSource source, Connection target)
      throws SQLException {
    if (target.isWrapperFor(WatchedConnection.class)) {
      return target;
    }
    return target.isWrapperFor(BaseConnection.class)
        ? new WatchedConnection(interceptor, source, target).proxy
        : null;
  }

  private static boolean isDriversOwn(Method method) {
    return method.getDeclaringClass().getName().startsWith("org.postgresql.");
  }

  @Override
  @Nullable Object handle(Object unused, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "createStatement", "prepareStatement", "prepareCall" -> {
        return newStatement(method, arguments);
      }
      case "commit", "setAutoCommit" -> {
        return forwardPossibleEnd(method, arguments, false);
      }
      case "rollback" -> {
        return forwardPossibleEnd(method, arguments, arguments.length == 0);
      }
      case "getMetaData", "createArrayOf" -> {
        return WatchedObject.watched(this, forward(method, arguments));
      }
      case "close", "abort" -> close();
      case "setSchema" -> {
        if (!String.valueOf(arguments[0]).equals(target.getSchema())) {
          announce("SET SCHEMA ''", "Connection.setSchema");
        }
      }
      case "setTransactionIsolation" -> {
        forward(method, arguments);
        isolationSet((Integer) arguments[0]);
        return null;
      }
      default -> {
        if (isDriversOwn(method)) {
          beforeUnwatchedAccess();
        }
      }
    }
    return forward(method, arguments);
  }

  private Object newStatement(Method method, Object[] arguments) throws Throwable {
    Statement statement = (Statement) requireNonNull(forward(method, arguments));
    if (arguments.length > 1 && statement.getResultSetConcurrency() == ResultSet.CONCUR_UPDATABLE) {
      beforeUnwatchedAccess();
    }
    String sql = arguments.length > 0 && arguments[0] instanceof String text ? text : null;
    return new WatchedStatement(this, statement, sql).as(method.getReturnType());
  }

  private @Nullable Object forwardPossibleEnd(Method method, Object[] arguments, boolean rollback)
      throws Throwable {
    giveUpOnReturnedKeys();
    boolean rolledBack = false;
    try {
      Object result = forward(method, arguments);
      rolledBack = rollback;
      return result;
    } finally {
      endTransactionIfOver(rolledBack);
    }
  }

  /**
   * Call before the commands are sent, and {@link #afterExecute} afterwards. Returns what is to
   * read the keys that only their result can show, if there are any.
   */
  synchronized @Nullable ReturnedKeys beforeExecute(List<Command> commands) throws SQLException {
    giveUpOnReturnedKeys();
    if (!closed && transaction == null) {
      transaction = new TransactionWrites(interceptor.columns);
    }
    TransactionWrites current = transaction;
    List<ColumnWrite<?>> columns = new ArrayList<>(0);
    for (Command command : commands) {
      interceptor.saw(command.sql);
    }
    try {
      if (current != null && interceptor.mayBeGatedDatabase(source, driver)) {
        current.mayHaveCommitted |= driver.getAutoCommit();
        for (Command command : commands) {
          // The lexer reads backslashes only as the standard does.
          SqlEffects effects =
              driver.getStandardConformingStrings() || command.sql.indexOf('\\') < 0
                  ? current.effectsOf(command.sql)
                  : SqlEffects.ANYTHING;
          current.announce(effects, command.parameters, command.cause, columns);
          noteIsolation(effects);
        }
      }
    } catch (SQLException | RuntimeException | Error e) {
      endTransactionIfOver(false);
      throw e;
    }
    running++;
    if (current != null && !columns.isEmpty()) {
      awaited = new ReturnedKeys(this, columns, current.mayHaveCommitted);
    }
    return awaited;
  }

  synchronized void afterExecute() {
    running--;
    endTransactionIfOver(false);
  }

  private void noteIsolation(SqlEffects effects) {
    if (effects.has(Trait.SETS_DEFAULT_SNAPSHOT)) {
      interceptor.isolatedThreads.snapshotsByDefault();
    }
    if (effects.has(Trait.SETS_SNAPSHOT)) {
      snapshot = true;
    }
    isolatedOtherwise |=
        effects.has(Trait.SETS_SEARCH_PATH_LOCALLY)
            || (effects.has(Trait.WRITES) && interceptor.hasOtherWriters());
    updateThreads();
  }

  private synchronized void isolationSet(int level) {
    snapshot = level > Connection.TRANSACTION_READ_COMMITTED;
    snapshotSetByJdbc = snapshot;
    updateThreads();
  }

  /** Keeps the threads that use this connection away from the gates while it is isolated. */
  private synchronized void updateThreads() {
    Thread current = Thread.currentThread();
    if (closed || !(snapshot || isolatedOtherwise)) {
      while (!threads.isEmpty()) {
        interceptor.isolatedThreads.remove(threads.remove(threads.size() - 1), this);
      }
    } else if (!threads.contains(current)) {
      interceptor.isolatedThreads.add(current, this);
      threads.add(current);
    }
  }

  /** Treats a call of the JDBC API as this SQL. */
  private void announce(String sql, String cause) throws SQLException {
    beforeExecute(List.of(new Command(sql, BoundParameters.NONE, () -> cause)));
    afterExecute();
  }

  @Override
  synchronized void beforeUnwatchedAccess() throws SQLException {
    hasUnwatchedAccess = true;
    // A DO block may do anything, and so may the application from now until the close.
    announce(
        "DO ''",
        "the application has reached the driver's own objects, or an updatable result, and has not closed that connection");
  }

  synchronized void finishReturnedKeys(ReturnedKeys keys, boolean complete) {
    if (keys.equals(awaited)) {
      awaited = null;
      keys.finish(complete);
      endTransactionIfOver(false);
    }
  }

  /** The application has moved on without reading a write's result, so its keys are unknown. */
  private synchronized void giveUpOnReturnedKeys() {
    if (awaited != null) {
      finishReturnedKeys(awaited, false);
    }
  }

  /**
   * Ends the transaction's writes if no more keys can come. They stay open while a statement runs,
   * while its returned keys are being read, and from an unwatched access until the close.
   */
  private synchronized void endTransactionIfOver(boolean rolledBack) {
    TransactionWrites current = transaction;
    if (current == null || running > 0 || awaited != null || (hasUnwatchedAccess && !closed)) {
      return;
    }
    boolean alive = !driver.getQueryExecutor().isClosed();
    boolean idle = alive && driver.getTransactionState() == TransactionState.IDLE;
    if (idle || !alive || closed) {
      transaction = null;
      isolatedOtherwise = false;
      updateThreads();
      if (idle) {
        current.end(rolledBack);
      } else {
        current.endOnceServerHas();
      }
    }
  }

  /** Runs before the pool has the connection back, and may lend it to another thread. */
  private synchronized void close() {
    // Tomcat's pool, for one, lends the connection again with the level that it was given.
    if (snapshotSetByJdbc && !target.getClass().getName().startsWith("com.zaxxer.hikari.")) {
      interceptor.isolatedThreads.snapshotsByDefault();
    }
    closed = true;
    updateThreads();
    giveUpOnReturnedKeys();
    endTransactionIfOver(false);
    if (transaction != null) {
      transaction.endOnceServerHas();
      transaction = null;
    }
  }
}
