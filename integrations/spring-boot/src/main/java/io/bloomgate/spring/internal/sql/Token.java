package io.bloomgate.spring.internal.sql;

/** One token of PostgreSQL's SQL. A name has the spelling that the catalog stores. */
record Token(Kind kind, String text) {
  static final Token END = new Token(Kind.SYMBOL, ";");

  enum Kind {
    /** A keyword or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    /** A string with backslash escapes, whose text is not its value. */
    ESCAPED_STRING,
    NUMBER,
    /** A JDBC placeholder. The text is its number. */
    PARAMETER,
    SYMBOL
  }

  boolean is(String keywordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(keywordOrSymbol);
  }

  boolean isAny(String... keywordsOrSymbols) {
    for (String candidate : keywordsOrSymbols) {
      if (is(candidate)) {
        return true;
      }
    }
    return false;
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }
}
