package io.bloomgate.spring.internal.sql;

import java.util.List;

/** A column of a table, by the names that the catalog stores. */
public record TableColumn(String table, String column) {
  /** Returns the stored parts of a name as SQL spells it, or none if it is more than a name. */
  public static List<String> partsOf(String sqlName) {
    Tokens tokens = SqlLexer.read(sqlName);
    List<Tokens> parts = tokens == null ? List.of() : tokens.split(".");
    return parts.stream().allMatch(part -> part.size() == 1 && part.get(0).isName())
        ? parts.stream().map(part -> part.get(0).text()).toList()
        : List.of();
  }
}
