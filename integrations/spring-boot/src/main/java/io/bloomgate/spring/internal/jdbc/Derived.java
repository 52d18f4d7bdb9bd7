package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgArray;

/** An object that a watched connection has made. All that leads from it back there is watched. */
class Derived<T> extends Forwarder<T> {
  /** An {@code Object} may be an array, or the result of a {@code refcursor}. */
  private static final Set<Class<?>> LEADS =
      Set.of(
          Connection.class,
          DatabaseMetaData.class,
          Statement.class,
          ResultSet.class,
          Array.class,
          Object.class);

  private static final Facade<DatabaseMetaData> META_DATA =
      new Facade<>(DatabaseMetaData.class, Derived::mayLeadBack);
  private static final Facade<Array> ARRAY = new Facade<>(Array.class, Derived::mayLeadBack);
  private static final Facade<Array> DRIVERS_ARRAY =
      new Facade<>(Array.class, ArrayBase.class, Derived::mayLeadBack);

  final WatchedConnection owner;

  /** Applications cast to the driver's class, and the driver sends it in its binary form. */
  public static class ArrayBase extends PgArray {
    public ArrayBase() throws SQLException {
      super(null, 0, "");
    }
  }

  Derived(WatchedConnection owner, T target) {
    super(target);
    this.owner = owner;
  }

  static boolean mayLeadBack(Method method) {
    return LEADS.contains(method.getReturnType());
  }

  /** Returns what the application is to get in place of a value from the driver. */
  static @Nullable Object watched(WatchedConnection owner, @Nullable Object value) {
    if (value instanceof Array array) {
      return (array instanceof PgArray ? DRIVERS_ARRAY : ARRAY).of(new Derived<>(owner, array));
    }
    if (!(value instanceof Wrapper)) {
      return value;
    }
    if (value instanceof ResultSet rows) {
      return Results.of(owner, null, rows);
    }
    if (value instanceof Statement statement) {
      return new WatchedStatement(owner, statement, null).as(Statement.class);
    }
    if (value instanceof DatabaseMetaData metaData) {
      return META_DATA.of(new Derived<>(owner, metaData));
    }
    return value instanceof Connection ? owner.facade : value;
  }

  @Override
  @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
    return watched(owner, forward(method, arguments));
  }

  @Override
  final void escape() throws SQLException {
    owner.escape();
  }
}
