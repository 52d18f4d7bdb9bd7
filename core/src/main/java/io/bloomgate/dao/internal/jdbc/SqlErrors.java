package io.bloomgate.dao.internal.jdbc;

import java.sql.SQLException;
import java.util.List;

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

  /** Judges by the outermost {@link SQLException}, which frameworks wrap in their own. */
  public static boolean isServersAnswer(Throwable failure) {
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof SQLException sql) {
        String state = String.valueOf(sql.getSQLState());
        return ANSWERS.stream().anyMatch(state::startsWith) && !state.equals(COMPLETION_UNKNOWN);
      }
    }
    return false;
  }
}
