package io.bloomgate.spring.internal.sql;

import io.bloomgate.spring.internal.sql.Token.Kind;

/**
 * The beginning of a statement, fit to be shown in a log or on a health page. Strings and numbers
 * become question marks and comments are dropped, since any of them may hold a user's data.
 */
public final class SqlSummary {
  private static final int MAX_CHARS = 200;

  private final String sql;
  private final StringBuilder text = new StringBuilder();
  private int lastEnd;
  private boolean inNumber;

  private SqlSummary(String sql) {
    this.sql = sql;
  }

  public static String of(String sql) {
    SqlSummary summary = new SqlSummary(sql);
    boolean whole = SqlLexer.visit(sql, summary::add);
    return (summary.text + (whole ? "" : " ...")).strip();
  }

  private boolean add(Token token, int start, int end) {
    boolean adjacent = start == lastEnd;
    lastEnd = end;
    Kind kind = token.kind();
    // To the lexer, 1.5e3 and 0xFF are several tokens.
    if (inNumber && adjacent && (kind == Kind.WORD || kind == Kind.NUMBER || token.is("."))) {
      return true;
    }
    inNumber = kind == Kind.NUMBER;
    boolean literal = inNumber || kind == Kind.STRING || kind == Kind.ESCAPED_STRING;
    String shown = literal ? "?" : sql.substring(start, end);
    if (text.length() + shown.length() >= MAX_CHARS) {
      return false;
    }
    text.append(adjacent ? "" : " ").append(shown);
    // A server may be set to read a backslash as an escape, and then the string may go on.
    return kind != Kind.STRING || token.text().indexOf('\\') < 0;
  }
}
