package io.bloomgate.spring.internal.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A run of tokens. Beyond either end it reads as a semicolon. */
record Tokens(List<Token> list) {
  Token get(int index) {
    return index >= 0 && index < list.size() ? list.get(index) : Token.END;
  }

  int size() {
    return list.size();
  }

  Tokens from(int start) {
    return new Tokens(list.subList(Math.min(start, size()), size()));
  }

  boolean has(String... keywords) {
    return list.stream().anyMatch(token -> token.isAny(keywords));
  }

  /** Returns whether these keywords and symbols come at the index, in this order. */
  boolean at(int index, String... sequence) {
    for (int i = 0; i < sequence.length; i++) {
      if (!get(index + i).is(sequence[i])) {
        return false;
      }
    }
    return true;
  }

  Set<String> names() {
    Set<String> names = new HashSet<>();
    for (Token token : list) {
      if (token.isName()) {
        names.add(token.text());
      }
    }
    return names;
  }

  /** Returns the tokens from the index up to a semicolon, or a bracket that they did not open. */
  Tokens enclosed(int start) {
    int end = start;
    for (int depth = 0; !get(end).is(";"); end++) {
      depth += nesting(get(end));
      if (depth < 0) {
        break;
      }
    }
    return new Tokens(end == start ? List.of() : list.subList(start, end));
  }

  /** Splits at a symbol outside brackets, and leaves out empty parts. */
  List<Tokens> split(String separator) {
    List<Tokens> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0, depth = 0; i <= size(); i++) {
      depth += nesting(get(i));
      if (i == size() || (depth <= 0 && get(i).is(separator))) {
        if (i > start) {
          parts.add(new Tokens(list.subList(start, i)));
        }
        start = i + 1;
      }
    }
    return parts;
  }

  private static int nesting(Token token) {
    return token.isAny("(", "[") ? 1 : token.isAny(")", "]") ? -1 : 0;
  }
}
