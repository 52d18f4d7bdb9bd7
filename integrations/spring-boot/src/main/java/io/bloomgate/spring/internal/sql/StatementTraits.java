package io.bloomgate.spring.internal.sql;

import io.bloomgate.spring.internal.sql.SqlEffects.Trait;
import io.bloomgate.spring.internal.sql.Token.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What the form of a statement shows, whichever tables it names. */
final class StatementTraits {
  /** The statements that write only what they spell out, or call. Any other may do anything. */
  private static final Set<String> PLAIN =
      Set.of(
          ("( { abort analyse analyze begin call checkpoint close cluster comment commit copy"
                  + " deallocate declare delete discard end explain fetch grant insert listen lock"
                  + " merge move notify refresh reindex release reset revoke rollback savepoint"
                  + " select set show start table truncate unlisten update vacuum values with")
              .split(" "));

  private StatementTraits() {}

  static void addTraits(Tokens statement, Set<Trait> traits) {
    Token first = statement.get(0);
    if (!PLAIN.contains(first.text())
        || statement.at(0, "commit", "prepared")
        || (first.is("explain") && statement.has("execute"))
        || selectsIntoTable(statement)) {
      traits.addAll(SqlEffects.ANYTHING.traits());
    }
    if (first.isAny("commit", "end")) {
      traits.add(Trait.COMMITS);
    }
    if (statement.at(0, "prepare", "transaction")) {
      traits.add(Trait.PREPARES_TRANSACTION);
    }
    if (first.isAny("set", "begin", "start")) {
      if (statement.has("repeatable", "serializable")) {
        traits.add(Trait.SETS_SNAPSHOT);
        if (statement.has("characteristics")) {
          traits.add(Trait.SETS_DEFAULT_SNAPSHOT);
        }
      }
      addSetting(
          statement.get(statement.get(1).isAny("local", "session") ? 2 : 1),
          statement.at(1, "local"),
          traits);
    }
    for (int i = 0; i < statement.size(); i++) {
      if (statement.get(i).text().equals("set_config") && statement.at(i + 1, "(")) {
        List<Tokens> arguments = statement.enclosed(i + 2).split(",");
        Tokens last = arguments.isEmpty() ? statement : arguments.get(arguments.size() - 1);
        boolean local = last.size() == 1 && last.at(0, "true");
        if (statement.get(i + 2).kind() == Kind.STRING && statement.at(i + 3, ",")) {
          addSetting(statement.get(i + 2), local, traits);
        } else {
          // It may be any setting.
          traits.add(local ? Trait.SETS_SEARCH_PATH_LOCALLY : Trait.SETS_SEARCH_PATH);
        }
      }
    }
  }

  /** {@code SELECT INTO} makes a table, which may hide a gated one of the same name. */
  private static boolean selectsIntoTable(Tokens statement) {
    for (int i = 0; i < statement.size(); i++) {
      if (statement.at(i, "into") && !statement.get(i - 1).isAny("insert", "merge")) {
        return true;
      }
    }
    return false;
  }

  private static void addSetting(Token name, boolean local, Set<Trait> traits) {
    switch (name.text().toLowerCase(Locale.ROOT)) {
      case "search_path", "schema" ->
          traits.add(local ? Trait.SETS_SEARCH_PATH_LOCALLY : Trait.SETS_SEARCH_PATH);
      case "transaction_isolation" -> traits.add(Trait.SETS_SNAPSHOT);
      case "default_transaction_isolation" -> traits.add(Trait.SETS_DEFAULT_SNAPSHOT);
      default -> {}
    }
  }

  /**
   * Returns whether any rows that come back are those that this one write stored, with each column
   * under its own name.
   */
  static boolean returnsStoredRows(Tokens statement) {
    if (!statement.get(0).isAny("insert", "update")) {
      return false;
    }
    // The rows of an update also have the columns of the tables that it joins, under any name.
    if (statement.at(0, "update") && statement.has("from")) {
      return false;
    }
    for (int i = 0; i < statement.size(); i++) {
      if (statement.at(i, "returning")) {
        return statement.from(i + 1).split(",").stream()
            .allMatch(item -> item.size() == 1 && (item.get(0).isName() || item.at(0, "*")));
      }
    }
    return true;
  }

  static boolean callsUserFunction(Tokens sql, Catalog catalog) {
    for (int i = 0; i < sql.size(); i++) {
      Token token = sql.get(i);
      boolean builtin = token.kind() == Kind.WORD && catalog.isBuiltin(token.text());
      if (token.isName() && sql.at(i + 1, "(") && !builtin) {
        return true;
      }
    }
    return false;
  }
}
