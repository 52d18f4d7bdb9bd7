package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.spring.internal.jdbc.WatchedConnection.Command;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;

/** Tells its connection of each command before the driver sends it. Not thread-safe. */
final class WatchedStatement extends WatchedObject<Statement> {
  private static final Map<Class<?>, ProxyClass<?>> PROXIES = new ConcurrentHashMap<>();

  private final @Nullable String prepared;
  private final BoundParameters parameters = new BoundParameters();
  private final List<Command> batch = new ArrayList<>();
  private @Nullable ReturnedKeys keys;

  WatchedStatement(WatchedConnection owner, Statement target, @Nullable String prepared) {
    super(owner, target);
    this.prepared = prepared;
  }

  Object as(Class<?> type) {
    return PROXIES
        .computeIfAbsent(type, kind -> new ProxyClass<>(kind, WatchedStatement::handles))
        .of(this);
  }

  private static boolean handles(Method method) {
    return method.getDeclaringClass() == PreparedStatement.class
        || mayExposeDriver(method)
        || method.getName().matches("execute.*|.*Batch|close");
  }

  @Override
  @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    switch (name) {
      case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate" -> {
        return execute(proxy, method, arguments, List.of(command(arguments, parameters)), false);
      }
      case "executeBatch", "executeLargeBatch" -> {
        List<Command> commands = List.copyOf(batch);
        batch.clear();
        return execute(proxy, method, arguments, commands, true);
      }
      case "getConnection" -> {
        return owner.proxy;
      }
      case "close" -> {
        if (keys != null) {
          keys.close();
        }
      }
      default -> {}
    }
    Object result = forward(method, arguments);
    if (method.getDeclaringClass() == PreparedStatement.class
        && arguments.length > 1
        && arguments[0] instanceof Integer index) {
      parameters.set(name, arguments, index);
    } else if (name.equals("addBatch")) {
      batch.add(command(arguments, parameters.copy()));
    } else if (name.equals("clearBatch")) {
      batch.clear();
    }
    return method.getReturnType() == ResultSet.class
        ? observed(proxy, result)
        : watched(owner, result);
  }

  private Command command(Object[] arguments, BoundParameters bound) {
    return arguments.length == 0 && prepared != null
        ? new Command(prepared, bound)
        : new Command(String.valueOf(arguments[0]), BoundParameters.NONE);
  }

  private @Nullable Object execute(
      Object proxy, Method method, Object[] arguments, List<Command> commands, boolean isBatch)
      throws Throwable {
    ReturnedKeys awaited = owner.beforeExecute(commands);
    keys = awaited;
    try {
      Object result = forward(method, arguments);
      if (awaited != null) {
        awaited.rowsExist();
        // A limit cuts the result or its keys short, and a batch of strings may return only some
        // rows.
        if (target.getMaxRows() != 0
            || target.getMaxFieldSize() != 0
            || (isBatch && prepared == null)) {
          owner.finishReturnedKeys(awaited, false);
        }
      }
      return observed(proxy, result);
    } catch (Throwable failure) {
      if (awaited != null) {
        owner.finishReturnedKeys(awaited, !isBatch && wasRefused(failure));
      }
      throw failure;
    } finally {
      owner.afterExecute();
    }
  }

  /** The driver's own errors prove nothing: it may object to a result after the write. */
  private static boolean wasRefused(Throwable failure) {
    return failure instanceof PSQLException e
        && e.getServerErrorMessage() != null
        && !String.valueOf(e.getSQLState()).matches("(08|57P|XX).*");
  }

  private @Nullable Object observed(Object proxy, @Nullable Object result) throws SQLException {
    if (!(result instanceof ResultSet rows)) {
      return result;
    }
    return keys != null
        ? keys.observe(rows, (Statement) proxy)
        : WatchedResultSet.of(owner, (Statement) proxy, rows);
  }
}
