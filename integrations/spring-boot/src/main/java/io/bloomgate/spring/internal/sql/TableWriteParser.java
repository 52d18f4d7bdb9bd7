package io.bloomgate.spring.internal.sql;

import io.bloomgate.spring.internal.sql.TableWrite.Event;
import io.bloomgate.spring.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the writes in SQL or PL/pgSQL at any depth, by the keywords that each must have. It may
 * find one that is not there, and calls a value computed unless it is a lone parameter or literal.
 */
final class TableWriteParser {
  private static final int MAX_LONG_DIGITS = 18;

  private final Tokens sql;
  private final List<TableWrite> found = new ArrayList<>();
  private String lastInsert = TableWrite.EVERY_TABLE;

  /** The index after the last name that {@link #table} read. */
  private int next;

  private TableWriteParser(Tokens sql) {
    this.sql = sql;
  }

  static List<TableWrite> in(Tokens sql) {
    TableWriteParser parser = new TableWriteParser(sql);
    for (int i = 0; i < sql.size(); i++) {
      parser.readAt(i);
    }
    return parser.found;
  }

  private void readAt(int i) {
    if (sql.at(i, "insert", "into")) {
      lastInsert = table(i + 2);
      found.add(new TableWrite(Event.INSERT, lastInsert, insertedValues()));
    } else if (sql.at(i, "do", "update", "set")) {
      found.add(new TableWrite(Event.UPDATE, lastInsert, assignments(i + 3, true)));
    } else if (sql.at(i, "update")) {
      String table = table(i + 1);
      // Up to an "AS" and an alias come before the "SET", and the alias may be "set" itself.
      for (int set = next; set <= next + 2; set++) {
        if (sql.at(set, "set") && (set == next || sql.get(set - 1).isName())) {
          found.add(new TableWrite(Event.UPDATE, table, assignments(set + 1, false)));
        }
      }
    } else if (sql.at(i, "delete", "from")) {
      found.add(new TableWrite(Event.DELETE, table(i + 2), Map.of()));
    } else if (sql.at(i, "merge", "into")) {
      String table = table(i + 2);
      for (Event event : List.of(Event.INSERT, Event.UPDATE, Event.DELETE)) {
        found.add(new TableWrite(event, table, null));
      }
    } else if (sql.at(i, "copy") && sql.get(i + 1).isName()) {
      String table = table(sql.at(i + 1, "binary") ? i + 2 : i + 1);
      if (sql.at(sql.at(next, "(") ? afterBrackets(next) : next, "from")) {
        found.add(new TableWrite(Event.INSERT, table, null));
      }
    } else if (sql.at(i, "truncate")) {
      found.add(new TableWrite(Event.TRUNCATE, TableWrite.EVERY_TABLE, Map.of()));
    }
  }

  /** Reads a name such as {@code ONLY schema.table}, and returns its last part. */
  private String table(int start) {
    boolean bracketed = sql.at(start, "only", "(");
    int last = start + (bracketed ? 2 : sql.at(start, "only") ? 1 : 0);
    while (sql.at(last + 1, ".")) {
      last += 2;
    }
    next = last + (bracketed || sql.at(last + 1, "*") ? 2 : 1);
    return sql.get(last).text();
  }

  private int afterBrackets(int open) {
    return open + sql.enclosed(open + 1).size() + 2;
  }

  /** Returns the values for each column that an insert lists, or null if it has no plain list. */
  private @Nullable Map<String, List<AssignedValue>> insertedValues() {
    int i = sql.at(next, "as") ? next + 2 : next;
    if (!sql.at(i, "(")) {
      return null;
    }
    List<Tokens> columns = sql.enclosed(i + 1).split(",");
    if (!columns.stream().allMatch(column -> column.size() == 1)) {
      return null;
    }
    i = afterBrackets(i);
    List<List<Tokens>> rows = rows(sql.at(i, "overriding", "system", "value") ? i + 3 : i);
    Map<String, List<AssignedValue>> assigned = new HashMap<>();
    for (int position = 0; position < columns.size(); position++) {
      List<AssignedValue> values = new ArrayList<>();
      for (List<Tokens> row : rows) {
        values.add(
            row.size() == columns.size() ? value(row.get(position)) : new AssignedValue.Computed());
      }
      assigned.put(columns.get(position).get(0).text(), values);
    }
    return assigned;
  }

  /** Returns the rows of a plain {@code VALUES} list, or else one row without values. */
  private List<List<Tokens>> rows(int start) {
    List<List<Tokens>> rows = new ArrayList<>();
    int i = start;
    while (sql.at(i, rows.isEmpty() ? "values" : ",", "(")) {
      rows.add(sql.enclosed(i + 2).split(","));
      i = afterBrackets(i + 1);
    }
    boolean plain = !rows.isEmpty() && sql.get(i).isAny(";", ")", "on", "returning");
    return plain ? rows : List.of(List.of());
  }

  /**
   * Returns the values of a {@code SET} list. It does not look for the end of the list, because a
   * {@code FROM} may also be part of a value. Anything that it picks up from later clauses only
   * adds to the result.
   */
  private Map<String, List<AssignedValue>> assignments(int start, boolean upsert) {
    Map<String, List<AssignedValue>> assigned = new HashMap<>();
    for (Tokens item : sql.enclosed(start).split(",")) {
      String first = item.get(0).text();
      if (item.at(0, "(")) {
        item.enclosed(1)
            .names()
            .forEach(name -> assign(assigned, name, new AssignedValue.Computed()));
      } else if (item.at(1, "=")) {
        // "k = excluded.k" stores a key that the insert has already given.
        boolean insertedValue =
            upsert
                && item.at(2, "excluded", ".")
                && item.get(4).equals(item.get(0))
                && endsValue(item.get(5));
        assign(
            assigned, first, insertedValue ? new AssignedValue.Literal(null) : value(item.from(2)));
      } else if (item.get(1).isAny("[", ".")) {
        assign(assigned, first, new AssignedValue.Computed());
      }
    }
    return assigned;
  }

  private static void assign(
      Map<String, List<AssignedValue>> assigned, String column, AssignedValue value) {
    assigned.computeIfAbsent(column, unused -> new ArrayList<>()).add(value);
  }

  private static boolean endsValue(Token token) {
    return token.isAny(";", "where", "from", "returning");
  }

  private static AssignedValue value(Tokens expression) {
    boolean negative = expression.at(0, "-");
    Token token = expression.get(negative ? 1 : 0);
    if (!endsValue(expression.get(negative ? 2 : 1))) {
      return new AssignedValue.Computed();
    }
    if (token.kind() == Kind.NUMBER && token.text().length() <= MAX_LONG_DIGITS) {
      return new AssignedValue.Literal((negative ? -1 : 1) * Long.parseLong(token.text()));
    }
    if (negative) {
      return new AssignedValue.Computed();
    }
    return switch (token.kind()) {
      case PARAMETER -> new AssignedValue.Parameter(Integer.parseInt(token.text()));
      case STRING -> new AssignedValue.Literal(token.text());
      default -> token.is("null") ? new AssignedValue.Literal(null) : new AssignedValue.Computed();
    };
  }
}
