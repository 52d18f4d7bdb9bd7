package io.bloomgate.spring.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.spring.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits SQL as PostgreSQL does with {@code standard_conforming_strings} on. */
final class SqlLexer {
  private static final int MAX_NAME_BYTES = 63;

  private final String sql;
  private final List<Token> tokens = new ArrayList<>();
  private int at;
  private int parameters;

  private SqlLexer(String sql) {
    this.sql = sql;
  }

  /** Returns null for text that is unterminated, or that spells a name or string in Unicode. */
  static @Nullable Tokens read(String sql) {
    SqlLexer lexer = new SqlLexer(sql);
    while (lexer.at < sql.length()) {
      if (!lexer.advance()) {
        return null;
      }
    }
    return new Tokens(lexer.tokens);
  }

  /** Receives a token, and where its text begins and ends. Returns whether to go on. */
  interface Visitor {
    boolean visit(Token token, int start, int end);
  }

  /** Returns whether the visitor has had every token, and the text could be read to its end. */
  static boolean visit(String sql, Visitor visitor) {
    SqlLexer lexer = new SqlLexer(sql);
    while (lexer.at < sql.length()) {
      int start = lexer.at;
      int count = lexer.tokens.size();
      if (!lexer.advance()
          || (lexer.tokens.size() > count
              && !visitor.visit(lexer.tokens.get(count), start, lexer.at))) {
        return false;
      }
    }
    return true;
  }

  private boolean advance() {
    char c = peek(0);
    if (c <= ' ') {
      at++;
    } else if (c == '-' && peek(1) == '-') {
      while (at < sql.length() && peek(0) != '\n' && peek(0) != '\r') {
        at++;
      }
    } else if (c == '/' && peek(1) == '*') {
      return skipComment();
    } else if (c == '"') {
      return quoted(Kind.QUOTED_NAME);
    } else if (c == '\'') {
      // A string that continues an escaped one is escaped too.
      boolean continues =
          !tokens.isEmpty() && tokens.get(tokens.size() - 1).kind() == Kind.ESCAPED_STRING;
      return quoted(continues ? Kind.ESCAPED_STRING : Kind.STRING);
    } else if (c == '$' && !isDigit(peek(1))) {
      return dollarQuoted();
    } else if (isLetter(c)) {
      return word();
    } else if (isDigit(c)) {
      int start = at;
      while (isDigit(peek(0))) {
        at++;
      }
      tokens.add(new Token(Kind.NUMBER, sql.substring(start, at)));
    } else if (c == '?' && peek(1) != '?') {
      at++;
      tokens.add(new Token(Kind.PARAMETER, Integer.toString(++parameters)));
    } else {
      at += c == '?' ? 2 : 1;
      tokens.add(new Token(Kind.SYMBOL, String.valueOf(c)));
    }
    return true;
  }

  private boolean skipComment() {
    int depth = 0;
    do {
      if (at >= sql.length()) {
        return false;
      }
      int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      depth += step;
      at += step == 0 ? 1 : 2;
    } while (depth > 0);
    return true;
  }

  private boolean quoted(Kind kind) {
    char quote = sql.charAt(at++);
    StringBuilder text = new StringBuilder();
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if (c == quote && peek(0) != quote) {
        String value = text.toString();
        tokens.add(new Token(kind, kind == Kind.QUOTED_NAME ? clip(value) : value));
        return true;
      }
      if (c == quote || (c == '\\' && kind == Kind.ESCAPED_STRING)) {
        at++;
      }
      text.append(c);
    }
    return false;
  }

  private boolean dollarQuoted() {
    int length = 1;
    while (isLetter(peek(length)) || isDigit(peek(length))) {
      length++;
    }
    if (peek(length) != '$') {
      return false;
    }
    String tag = sql.substring(at, at + length + 1);
    int end = sql.indexOf(tag, at + tag.length());
    if (end < 0) {
      return false;
    }
    tokens.add(new Token(Kind.STRING, sql.substring(at + tag.length(), end)));
    at = end + tag.length();
    return true;
  }

  private boolean word() {
    StringBuilder text = new StringBuilder();
    for (char c = peek(0); isLetter(c) || isDigit(c) || c == '$'; c = peek(0)) {
      text.append(c >= 'A' && c <= 'Z' ? (char) (c - 'A' + 'a') : c);
      at++;
    }
    String word = text.toString();
    if (word.equals("e") && peek(0) == '\'') {
      return quoted(Kind.ESCAPED_STRING);
    }
    tokens.add(new Token(Kind.WORD, clip(word)));
    return !(word.equals("u") && peek(0) == '&' && (peek(1) == '"' || peek(1) == '\''));
  }

  /** Cuts a long name as the server does. */
  private static String clip(String name) {
    int end = Math.min(name.length(), MAX_NAME_BYTES);
    while (end > MAX_NAME_BYTES / 3
        && name.substring(0, end).getBytes(UTF_8).length > MAX_NAME_BYTES) {
      end = name.offsetByCodePoints(end, -1);
    }
    return name.substring(0, end);
  }

  private char peek(int ahead) {
    return at + ahead < sql.length() ? sql.charAt(at + ahead) : '\0';
  }

  private static boolean isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c >= 0x80;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
