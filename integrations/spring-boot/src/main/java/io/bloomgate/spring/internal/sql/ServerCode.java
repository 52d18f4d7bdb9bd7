package io.bloomgate.spring.internal.sql;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Something that the server runs: a function, a trigger, a view's query, a default.
 *
 * @param names every name in it, any of which may be of more code
 * @param opaque whether it may do anything at all
 */
record ServerCode(List<TableWrite> writes, Set<String> names, boolean opaque) {
  static final ServerCode OPAQUE = new ServerCode(List.of(), Set.of(), true);

  /** Returns the body of a function in SQL or PL/pgSQL. Null stands for an unreadable one. */
  static ServerCode ofBody(@Nullable String body) {
    Tokens tokens = body == null ? null : SqlLexer.read(body);
    return tokens == null || hasHiddenStatements(tokens)
        ? OPAQUE
        : new ServerCode(TableWriteParser.in(tokens), tokens.names(), false);
  }

  /** Returns code that can write only through the functions that it calls. */
  static ServerCode ofExpression(String expression) {
    Tokens tokens = SqlLexer.read(expression);
    return tokens == null ? OPAQUE : new ServerCode(List.of(), tokens.names(), false);
  }

  /** Returns whether the body has dynamic SQL, a {@code DO} block or DDL. */
  private static boolean hasHiddenStatements(Tokens body) {
    for (int i = 0; i < body.size(); i++) {
      if (body.at(i, "do") && !body.get(i + 1).isAny("update", "nothing")) {
        return true;
      }
    }
    return body.has("execute", "create", "alter", "drop", "import");
  }

  /**
   * Returns whether the body of a row's {@code BEFORE} trigger may set the column. It cannot if it
   * calls no procedure, returns only {@code NEW}, {@code OLD} or null, and has those rows only
   * where they are plainly read or where another column is meant.
   */
  static boolean maySet(@Nullable String body, String column) {
    Tokens sql = body == null ? null : SqlLexer.read(body);
    if (sql == null || sql.has("call")) {
      return true;
    }
    for (int i = 0; i < sql.size(); i++) {
      if (sql.at(i, "return")
          && !(sql.get(i + 1).isAny("new", "old", "null") && sql.at(i + 2, ";"))) {
        return true;
      }
      Token token = sql.get(i);
      boolean row = token.isName() && (token.text().equals("new") || token.text().equals("old"));
      boolean otherColumn = sql.at(i + 1, ".") && !sql.get(i + 2).text().equals(column);
      boolean read =
          sql.get(i - 1)
              .isAny(
                  "return", "(", "=", "<", ">", "|", "from", "if", "elsif", "when", "and", "or",
                  "not");
      if (row && !otherColumn && !read) {
        return true;
      }
    }
    return false;
  }
}
