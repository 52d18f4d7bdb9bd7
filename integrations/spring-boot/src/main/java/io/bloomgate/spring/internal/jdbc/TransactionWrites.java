package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.spring.internal.gate.CatalogEpoch;
import io.bloomgate.spring.internal.gate.ColumnWrite;
import io.bloomgate.spring.internal.gate.GatedColumns;
import io.bloomgate.spring.internal.sql.AssignedValue;
import io.bloomgate.spring.internal.sql.SqlEffects;
import io.bloomgate.spring.internal.sql.SqlEffects.Keys;
import io.bloomgate.spring.internal.sql.SqlEffects.Source;
import io.bloomgate.spring.internal.sql.SqlEffects.Trait;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one transaction of the server has written to the gated columns. Not thread-safe. */
final class TransactionWrites {
  private final GatedColumns columns;
  private final CatalogEpoch epoch;
  private @Nullable ColumnWrite<?> @Nullable [] writes;
  private boolean mayHaveChangedSchema;

  /** Whether a rollback may leave some of its writes in place. */
  boolean mayHaveCommitted;

  TransactionWrites(GatedColumns columns) {
    this.columns = columns;
    this.epoch = columns.enter();
  }

  SqlEffects effectsOf(String sql) {
    return epoch.effectsOf(sql);
  }

  /**
   * Gives the gates the keys that a statement may add. Call it before the statement is sent.
   *
   * @param cause describes the statement, should lookups pass through for it
   * @param awaited receives the columns whose keys only the statement's result can show
   */
  void announce(
      SqlEffects effects,
      BoundParameters parameters,
      Supplier<String> cause,
      List<ColumnWrite<?>> awaited) {
    if (effects.has(Trait.ANYTHING) && !mayHaveChangedSchema) {
      mayHaveChangedSchema = true;
      for (int i = 0; i < epoch.gates.size(); i++) {
        writeTo(i, cause).addUnknownKeys();
      }
    }
    mayHaveCommitted |= effects.has(Trait.COMMITS);
    if (effects.has(Trait.SETS_SEARCH_PATH)) {
      columns.searchPathChanged();
    }
    if (effects.has(Trait.PREPARES_TRANSACTION)) {
      columns.passThroughForGood("a prepared transaction may commit at any time");
    }
    for (Keys keys : effects.keys()) {
      ColumnWrite<?> column = writeTo(keys.target(), cause);
      for (AssignedValue value : keys.values()) {
        if (value instanceof AssignedValue.Parameter parameter) {
          column.add(parameters.get(parameter.index()));
        } else if (value instanceof AssignedValue.Literal literal) {
          column.add(literal.value());
        }
      }
      if (keys.source() == Source.UNKNOWN) {
        column.addUnknownKeys();
      } else if (keys.source() == Source.RESULT && !awaited.contains(column)) {
        awaited.add(column);
      }
    }
  }

  private ColumnWrite<?> writeTo(int target, Supplier<String> cause) {
    if (writes == null) {
      writes = new ColumnWrite<?>[epoch.gates.size()];
    }
    ColumnWrite<?> write = writes[target];
    if (write == null) {
      write = new ColumnWrite<>(epoch.gates.get(target), cause);
      writes[target] = write;
    } else {
      write.continueWith(cause);
    }
    return write;
  }

  /**
   * Closes the writes, now that the server has ended the transaction. After a rollback that has
   * undone everything, they are abandoned instead, so that unknown keys cost no scan.
   */
  void end(boolean rolledBack) {
    boolean undone = rolledBack && !mayHaveCommitted;
    if (mayHaveChangedSchema && !undone) {
      columns.schemaMayHaveChanged();
    }
    for (int i = 0; writes != null && i < writes.length; i++) {
      ColumnWrite<?> column = writes[i];
      if (column != null && undone) {
        column.abandon();
      } else if (column != null) {
        column.close();
      }
    }
    epoch.leave();
  }

  /** For a transaction whose connection is broken or gone, and which may therefore still commit. */
  void endOnceServerHas() {
    if (writes == null) {
      end(false);
    } else {
      columns.afterOpenTransactions(() -> end(false));
    }
  }
}
