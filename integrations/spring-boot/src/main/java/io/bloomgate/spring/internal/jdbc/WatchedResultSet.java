package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result that leads back to the watched statement, not to the driver's. */
class WatchedResultSet extends WatchedObject<ResultSet> {
  private static final ProxyClass<ResultSet> PROXIES =
      new ProxyClass<>(ResultSet.class, WatchedObject::mayExposeDriver);

  private @Nullable Object statement;

  WatchedResultSet(WatchedConnection owner, @Nullable Statement statement, ResultSet target) {
    super(owner, target);
    this.statement = statement;
  }

  /** The statement is null where the driver made it, for the metadata, an array or a cursor. */
  static ResultSet of(WatchedConnection owner, @Nullable Statement statement, ResultSet target) {
    return PROXIES.of(new WatchedResultSet(owner, statement, target));
  }

  @Override
  @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getReturnType() != Statement.class) {
      return super.handle(proxy, method, arguments);
    }
    if (statement == null) {
      statement = super.handle(proxy, method, arguments);
    }
    return statement;
  }
}
