package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result that leads back to the watched statement, not to the driver's. */
class Results extends Derived<ResultSet> {
  private static final Facade<ResultSet> FACADE =
      new Facade<>(ResultSet.class, Derived::mayLeadBack);

  private @Nullable Object statement;

  Results(WatchedConnection owner, @Nullable Statement statement, ResultSet target) {
    super(owner, target);
    this.statement = statement;
  }

  /** The statement is null where the driver made it, for the metadata, an array or a cursor. */
  static ResultSet of(WatchedConnection owner, @Nullable Statement statement, ResultSet target) {
    return FACADE.of(new Results(owner, statement, target));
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
