package io.bloomgate.dao.internal.jdbc;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells an error that a database has sent from one after which it may still be at work. */
public final class SqlErrors {
  /**
   * The standard's SQLSTATE classes for bad data, a violated constraint, a transaction that was
   * rolled back, and a statement that is wrong or forbidden.
   */
  private static final List<String> ANSWERS = List.of("22", "23", "40", "42");

  private static final String COMPLETION_UNKNOWN = "40003";

  /** A chain of causes can be a ring. */
  private static final int MAX_CAUSES = 16;

  private SqlErrors() {}

  public static boolean isServersAnswer(Throwable failure) {
    SQLException sql = outermost(failure);
    String state = sql == null ? "" : String.valueOf(sql.getSQLState());
    return ANSWERS.stream().anyMatch(state::startsWith) && !state.equals(COMPLETION_UNKNOWN);
  }

  /** Returns whether the database has refused a row for a constraint, such as a duplicate key. */
  public static boolean isViolatedConstraint(Throwable failure) {
    SQLException sql = outermost(failure);
    return sql != null && String.valueOf(sql.getSQLState()).startsWith("23");
  }

  /** Frameworks wrap the driver's exception in their own. */
  private static @Nullable SQLException outermost(Throwable failure) {
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof SQLException sql) {
        return sql;
      }
    }
    return null;
  }
}
