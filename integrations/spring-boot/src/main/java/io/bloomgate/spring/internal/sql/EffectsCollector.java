package io.bloomgate.spring.internal.sql;

import io.bloomgate.spring.internal.sql.Catalog.Reaction;
import io.bloomgate.spring.internal.sql.SqlEffects.Keys;
import io.bloomgate.spring.internal.sql.SqlEffects.Source;
import io.bloomgate.spring.internal.sql.SqlEffects.Trait;
import io.bloomgate.spring.internal.sql.TableWrite.Event;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Follows one string of SQL through all the code that it may set off. For one use.
 *
 * <p>Code is reached in two ways. A name in the SQL may be that of a function, a view or a table
 * with a policy. A write may set off the triggers, defaults, checks and cascades of its table.
 * Reached code has names and writes of its own, so it goes into a queue, which is worked off until
 * nothing new is reached. Each write on the way is compared with the gated columns.
 */
final class EffectsCollector {
  private final Catalog catalog;
  private final List<TableColumn> targets;
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private final Map<Integer, Source> sources = new TreeMap<>();
  private final Map<Integer, List<AssignedValue>> values = new TreeMap<>();
  private final Set<ServerCode> reached = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<ServerCode> unread = new ArrayDeque<>();

  EffectsCollector(Catalog catalog, List<TableColumn> targets) {
    this.catalog = catalog;
    this.targets = targets;
  }

  SqlEffects of(String sql) {
    Tokens tokens = SqlLexer.read(sql);
    if (tokens == null) {
      return SqlEffects.ANYTHING;
    }
    List<Tokens> statements = tokens.split(";");
    statements.forEach(statement -> StatementTraits.addTraits(statement, traits));
    if (StatementTraits.callsUserFunction(tokens, catalog)) {
      traits.add(Trait.WRITES);
    }
    boolean returnable =
        statements.size() == 1 && StatementTraits.returnsStoredRows(statements.get(0));
    for (TableWrite write : TableWriteParser.in(tokens)) {
      addWrite(write, returnable ? Source.RESULT : Source.UNKNOWN);
    }
    mention(tokens.names());
    mention(Set.of(Catalog.ALWAYS));
    while (!unread.isEmpty()) {
      ServerCode code = unread.remove();
      if (code.opaque()) {
        traits.addAll(SqlEffects.ANYTHING.traits());
      }
      code.writes().forEach(write -> addWrite(write, Source.UNKNOWN));
      mention(code.names());
    }
    List<Keys> keys = new ArrayList<>();
    sources.forEach(
        (target, source) ->
            keys.add(new Keys(target, source, values.getOrDefault(target, List.of()))));
    return new SqlEffects(keys, traits);
  }

  private void mention(Set<String> names) {
    names.forEach(name -> catalog.runOnMention(name).forEach(this::reach));
  }

  private void reach(ServerCode code) {
    if (reached.add(code)) {
      unread.add(code);
    }
  }

  /** {@code computed} says where the keys that the server computes can be learned. */
  private void addWrite(TableWrite write, Source computed) {
    traits.add(Trait.WRITES);
    // A table that the catalog does not know may be new, with any triggers.
    if (write.event() != Event.TRUNCATE && !catalog.has(write.table())) {
      reach(ServerCode.OPAQUE);
    }
    Set<String> family = catalog.familyOf(write.table());
    // An update may move a row between partitions, by a delete and an insert.
    boolean moves = family.size() > 1 && write.event() == Event.UPDATE;
    int events = write.event().bit | (moves ? Event.INSERT.bit | Event.DELETE.bit : 0);
    boolean redirected = false;
    for (String table : family) {
      redirected |= catalog.redirects(table);
      for (Reaction reaction : catalog.reactionsTo(table)) {
        String column = reaction.column();
        if ((reaction.events() & events) != 0
            && (column == null || !storedValues(write, column, events).isEmpty())) {
          reach(reaction.code());
        }
      }
    }
    for (int i = 0; i < targets.size(); i++) {
      if (redirected) {
        addSource(i, Source.UNKNOWN);
      } else if (family.contains(targets.get(i).table())
          && (write.event() == Event.INSERT || write.event() == Event.UPDATE)) {
        for (AssignedValue value : storedValues(write, targets.get(i).column(), events)) {
          boolean known = !(value instanceof AssignedValue.Computed);
          addSource(i, known ? Source.VALUES : computed);
          if (known) {
            values.computeIfAbsent(i, unused -> new ArrayList<>()).add(value);
          }
        }
      }
    }
  }

  /** Returns the values that the write may store in a column, after defaults and triggers. */
  private List<AssignedValue> storedValues(TableWrite write, String column, int events) {
    TableColumn target = new TableColumn(write.table(), column);
    List<AssignedValue> given = write.valuesOf(column);
    boolean byDefault =
        given.isEmpty() && write.event() == Event.INSERT && catalog.hasDefault(target);
    return byDefault || catalog.mayReplace(target, events)
        ? List.of(new AssignedValue.Computed())
        : given;
  }

  /**
   * Notes where keys for a gated column come from. Of several sources, the least certain counts.
   */
  private void addSource(int target, Source source) {
    sources.merge(target, source, (one, other) -> one.compareTo(other) > 0 ? one : other);
  }
}
