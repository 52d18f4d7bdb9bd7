package io.bloomgate.spring.internal.sql;

import io.bloomgate.spring.internal.sql.Catalog.Reaction;
import io.bloomgate.spring.internal.sql.Change.Event;
import io.bloomgate.spring.internal.sql.Effects.Keys;
import io.bloomgate.spring.internal.sql.Effects.Source;
import io.bloomgate.spring.internal.sql.Effects.Trait;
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

/** Follows one string of SQL through all the code that it may set off. */
final class Analysis {
  private final Catalog catalog;
  private final List<Target> targets;
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private final Map<Integer, Source> sources = new TreeMap<>();
  private final Map<Integer, List<Value>> values = new TreeMap<>();
  private final Set<Code> reached = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Code> unread = new ArrayDeque<>();

  Analysis(Catalog catalog, List<Target> targets) {
    this.catalog = catalog;
    this.targets = targets;
  }

  Effects of(String sql) {
    Tokens tokens = Lexer.read(sql);
    if (tokens == null) {
      return Effects.ANYTHING;
    }
    List<Tokens> statements = tokens.split(";");
    statements.forEach(statement -> Statements.addTraits(statement, traits));
    if (Statements.callsUserFunction(tokens, catalog)) {
      traits.add(Trait.WRITES);
    }
    boolean returnable = statements.size() == 1 && Statements.returnsStoredRows(statements.get(0));
    for (Change change : Changes.in(tokens)) {
      write(change, returnable ? Source.RESULT : Source.UNKNOWN);
    }
    mention(tokens.names());
    mention(Set.of(Catalog.ALWAYS));
    while (!unread.isEmpty()) {
      Code code = unread.remove();
      if (code.opaque()) {
        traits.addAll(Effects.ANYTHING.traits());
      }
      code.changes().forEach(change -> write(change, Source.UNKNOWN));
      mention(code.names());
    }
    List<Keys> keys = new ArrayList<>();
    sources.forEach(
        (target, source) ->
            keys.add(new Keys(target, source, values.getOrDefault(target, List.of()))));
    return new Effects(keys, traits);
  }

  private void mention(Set<String> names) {
    names.forEach(name -> catalog.runOnMention(name).forEach(this::reach));
  }

  private void reach(Code code) {
    if (reached.add(code)) {
      unread.add(code);
    }
  }

  /** {@code computed} says where the keys that the server computes can be learned. */
  private void write(Change change, Source computed) {
    traits.add(Trait.WRITES);
    if (change.event() != Event.TRUNCATE && !catalog.has(change.table())) {
      reach(Code.OPAQUE);
    }
    Set<String> family = catalog.familyOf(change.table());
    // An update may move a row between partitions, by a delete and an insert.
    boolean moves = family.size() > 1 && change.event() == Event.UPDATE;
    int events = change.event().bit | (moves ? Event.INSERT.bit | Event.DELETE.bit : 0);
    boolean redirected = false;
    for (String table : family) {
      redirected |= catalog.redirects(table);
      for (Reaction reaction : catalog.reactionsTo(table)) {
        String column = reaction.column();
        if ((reaction.events() & events) != 0
            && (column == null || !stored(change, column, events).isEmpty())) {
          reach(reaction.code());
        }
      }
    }
    for (int i = 0; i < targets.size(); i++) {
      if (redirected) {
        learn(i, Source.UNKNOWN);
      } else if (family.contains(targets.get(i).table())
          && (change.event() == Event.INSERT || change.event() == Event.UPDATE)) {
        for (Value value : stored(change, targets.get(i).column(), events)) {
          boolean known = !(value instanceof Value.Computed);
          learn(i, known ? Source.VALUES : computed);
          if (known) {
            values.computeIfAbsent(i, unused -> new ArrayList<>()).add(value);
          }
        }
      }
    }
  }

  private List<Value> stored(Change change, String column, int events) {
    Target target = new Target(change.table(), column);
    List<Value> given = change.valuesOf(column);
    boolean byDefault =
        given.isEmpty() && change.event() == Event.INSERT && catalog.hasDefault(target);
    return byDefault || catalog.mayReplace(target, events) ? List.of(new Value.Computed()) : given;
  }

  private void learn(int target, Source source) {
    sources.merge(target, source, (one, other) -> one.compareTo(other) > 0 ? one : other);
  }
}
