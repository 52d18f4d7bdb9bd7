package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result that leads back to the watched statement, not to the driver's. */
class Results extends Forwarder<ResultSet> {
  private static final Facade<ResultSet> FACADE =
      new Facade<>(ResultSet.class, Facade.named("getStatement"));

  private final WatchedConnection owner;
  private final @Nullable Statement statement;

  Results(WatchedConnection owner, @Nullable Statement statement, ResultSet target) {
    super(target);
    this.owner = owner;
    this.statement = statement;
  }

  /** The statement is null for a result of the metadata. */
  static ResultSet of(WatchedConnection owner, @Nullable Statement statement, ResultSet target) {
    return FACADE.of(new Results(owner, statement, target));
  }

  @Override
  @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
    return statement;
  }

  @Override
  final void escape() throws SQLException {
    owner.escape();
  }
}
