package io.bloomgate.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.internal.jdbc.WatchedConnection.Command;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;

/** Tells its connection of each command before the driver sends it. Not thread-safe. */
final class WatchedStatement extends WatchedObject<Statement> {
  private static final ProxyClass<?> PLAIN =
      new ProxyClass<>(Statement.class, WatchedStatement::handles);
  private static final ProxyClass<?> PREPARED =
      new ProxyClass<>(PreparedStatement.class, Direct.class, WatchedStatement::handles);
  private static final ProxyClass<?> CALLABLE =
      new ProxyClass<>(CallableStatement.class, Direct.class, WatchedStatement::handles);

  private final @Nullable String prepared;
  private final BoundParameters parameters = new BoundParameters();
  private final List<Command> batch = new ArrayList<>();
  private @Nullable ReturnedKeys keys;

  WatchedStatement(WatchedConnection owner, Statement target, @Nullable String prepared) {
    super(owner, target);
    this.prepared = prepared;
  }

  /** The methods that most lookups and inserts call. */
  public abstract static class Direct extends ProxyClass.Base implements PreparedStatement {
    private WatchedStatement watched() {
      return (WatchedStatement) handler;
    }

    private PreparedStatement target() {
      return (PreparedStatement) handler.target;
    }

    @Override
    public void setLong(int index, long value) throws SQLException {
      target().setLong(index, value);
      watched().parameters.setAsIs(index, value);
    }

    @Override
    public void setString(int index, @Nullable String value) throws SQLException {
      target().setString(index, value);
      watched().parameters.setAsIs(index, value);
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
      return (ResultSet) execute(target()::executeQuery);
    }

    @Override
    public int executeUpdate() throws SQLException {
      return (Integer) execute(target()::executeUpdate);
    }

    private Object execute(Call<SQLException> call) throws SQLException {
      Command command = new Command(requireNonNull(watched().prepared), watched().parameters);
      return requireNonNull(watched().execute(this, call, List.of(command), false));
    }

    @Override
    public void close() throws SQLException {
      watched().beforeClose();
      target().close();
    }
  }

  /** Returns a proxy of one of JDBC's three interfaces for statements. */
  Object as(Class<?> type) {
    return (type == PreparedStatement.class ? PREPARED : type == Statement.class ? PLAIN : CALLABLE)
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
        return execute(
            proxy,
            () -> forward(method, arguments),
            List.of(command(arguments, parameters)),
            false);
      }
      case "executeBatch", "executeLargeBatch" -> {
        List<Command> commands = List.copyOf(batch);
        batch.clear();
        return execute(proxy, () -> forward(method, arguments), commands, true);
      }
      case "getConnection" -> {
        return owner.proxy;
      }
      case "close" -> beforeClose();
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

  private void beforeClose() {
    if (keys != null) {
      keys.close();
    }
  }

  private Command command(Object[] arguments, BoundParameters bound) {
    return arguments.length == 0 && prepared != null
        ? new Command(prepared, bound)
        : new Command(String.valueOf(arguments[0]), BoundParameters.NONE);
  }

  private <X extends Throwable> @Nullable Object execute(
      Object proxy, Call<X> call, List<Command> commands, boolean isBatch) throws X, SQLException {
    ReturnedKeys awaited = owner.beforeExecute(commands);
    keys = awaited;
    try {
      Object result = call.run();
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
