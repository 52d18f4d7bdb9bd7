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

/**
 * An object that a watched connection has made, such as an array or its metadata. JDBC offers a way
 * from each of these back to the connection, so the objects along that way are watched too.
 */
class WatchedObject<T> extends ProxyHandler<T> {
  /** An {@code Object} may be an array, or the result of a {@code refcursor}. */
  private static final Set<Class<?>> EXPOSING_TYPES =
      Set.of(
          Connection.class,
          DatabaseMetaData.class,
          Statement.class,
          ResultSet.class,
          Array.class,
          Object.class);

  private static final ProxyClass<DatabaseMetaData> META_DATA =
      new ProxyClass<>(DatabaseMetaData.class, WatchedObject::mayExposeDriver);
  private static final ProxyClass<Array> ARRAY =
      new ProxyClass<>(Array.class, WatchedObject::mayExposeDriver);
  private static final ProxyClass<Array> DRIVERS_ARRAY =
      new ProxyClass<>(Array.class, ArrayBase.class, WatchedObject::mayExposeDriver);

  final WatchedConnection owner;

  /** Applications cast to the driver's class, and the driver sends it in its binary form. */
  public static class ArrayBase extends PgArray {
    public ArrayBase() throws SQLException {
      super(null, 0, "");
    }
  }

  WatchedObject(WatchedConnection owner, T target) {
    super(target);
    this.owner = owner;
  }

  static boolean mayExposeDriver(Method method) {
    return EXPOSING_TYPES.contains(method.getReturnType());
  }

  /** Returns what the application is to get in place of a value from the driver. */
  static @Nullable Object watched(WatchedConnection owner, @Nullable Object value) {
    if (value instanceof Array array) {
      return (array instanceof PgArray ? DRIVERS_ARRAY : ARRAY)
          .of(new WatchedObject<>(owner, array));
    }
    if (!(value instanceof Wrapper)) {
      return value;
    }
    if (value instanceof ResultSet rows) {
      return WatchedResultSet.of(owner, null, rows);
    }
    if (value instanceof Statement statement) {
      return new WatchedStatement(owner, statement, null).as(Statement.class);
    }
    if (value instanceof DatabaseMetaData metaData) {
      return META_DATA.of(new WatchedObject<>(owner, metaData));
    }
    return value instanceof Connection ? owner.proxy : value;
  }

  @Override
  @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
    return watched(owner, forward(method, arguments));
  }

  @Override
  final void beforeUnwatchedAccess() throws SQLException {
    owner.beforeUnwatchedAccess();
  }
}
