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
record Code(List<Change> changes, Set<String> names, boolean opaque) {
  static final Code OPAQUE = new Code(List.of(), Set.of(), true);

  /** Returns the body of a function in SQL or PL/pgSQL. Null stands for an unreadable one. */
  static Code ofBody(@Nullable String body) {
    Tokens tokens = body == null ? null : Lexer.read(body);
    return tokens == null || hasHiddenStatements(tokens)
        ? OPAQUE
        : new Code(Changes.in(tokens), tokens.names(), false);
  }

  /** Returns code that can write only through the functions that it calls. */
  static Code ofExpression(String expression) {
    Tokens tokens = Lexer.read(expression);
    return tokens == null ? OPAQUE : new Code(List.of(), tokens.names(), false);
  }

  private static boolean hasHiddenStatements(Tokens body) {
    for (int i = 0; i < body.size(); i++) {
      if (body.at(i, "do") && !body.get(i + 1).isAny("update", "nothing")) {
        return true;
      }
    }
    return body.has("execute", "create", "alter", "drop", "import");
  }

  /** Returns whether the body of a row's {@code BEFORE} trigger may set the column. */
  static boolean maySet(@Nullable String body, String column) {
    Tokens sql = body == null ? null : Lexer.read(body);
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
