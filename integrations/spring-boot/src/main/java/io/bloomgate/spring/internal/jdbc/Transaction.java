package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.dao.OpenWrite;
import io.bloomgate.spring.internal.sql.Effects;
import io.bloomgate.spring.internal.sql.Effects.Keys;
import io.bloomgate.spring.internal.sql.Effects.Source;
import io.bloomgate.spring.internal.sql.Effects.Trait;
import io.bloomgate.spring.internal.sql.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one transaction of the server has written to the gated columns. Not thread-safe. */
final class Transaction {
  private final Watch watch;
  private final Epoch epoch;
  private @Nullable ColumnWrite<?> @Nullable [] writes;
  private boolean mayHaveChangedSchema;

  /** Whether a rollback may leave some of its writes in place. */
  boolean mayHaveCommitted;

  /** The transaction's write to one column. */
  record ColumnWrite<K>(ColumnGate<K> column, OpenWrite<K> write) {
    ColumnWrite(ColumnGate<K> column) {
      this(column, column.gate.beginWrite());
    }

    void add(@Nullable Object value) {
      if (value == null) {
        return;
      }
      K key = column.type.stored().apply(value);
      if (key == null) {
        write.addUnknownKeys();
        return;
      }
      try {
        write.add(key);
      } catch (IllegalArgumentException noBytes) {
        // The driver sends some other text in its place.
        write.addUnknownKeys();
      }
    }
  }

  Transaction(Watch watch) {
    this.watch = watch;
    this.epoch = watch.enter();
  }

  Effects effectsOf(String sql) {
    return epoch.effectsOf(sql);
  }

  /** Call before the statement is sent. Adds the columns whose keys only its result can show. */
  void announce(Effects effects, Parameters parameters, List<ColumnWrite<?>> awaited) {
    if (effects.has(Trait.ANYTHING) && !mayHaveChangedSchema) {
      mayHaveChangedSchema = true;
      for (int i = 0; i < epoch.gates.size(); i++) {
        writeTo(i).write.addUnknownKeys();
      }
    }
    mayHaveCommitted |= effects.has(Trait.COMMITS);
    if (effects.has(Trait.SETS_SEARCH_PATH)) {
      watch.searchPathChanged();
    }
    if (effects.has(Trait.PREPARES_TRANSACTION)) {
      watch.passThroughForGood("a prepared transaction may commit at any time");
    }
    for (Keys keys : effects.keys()) {
      ColumnWrite<?> column = writeTo(keys.target());
      for (Value value : keys.values()) {
        if (value instanceof Value.Parameter parameter) {
          column.add(parameters.get(parameter.index()));
        } else if (value instanceof Value.Literal literal) {
          column.add(literal.value());
        }
      }
      if (keys.source() == Source.UNKNOWN) {
        column.write.addUnknownKeys();
      } else if (keys.source() == Source.RESULT && !awaited.contains(column)) {
        awaited.add(column);
      }
    }
  }

  private ColumnWrite<?> writeTo(int target) {
    if (writes == null) {
      writes = new ColumnWrite<?>[epoch.gates.size()];
    }
    ColumnWrite<?> write = writes[target];
    if (write == null) {
      write = new ColumnWrite<>(epoch.gates.get(target));
      writes[target] = write;
    }
    return write;
  }

  /** Ends it, as the server has. */
  void end(boolean rolledBack) {
    boolean undone = rolledBack && !mayHaveCommitted;
    if (mayHaveChangedSchema && !undone) {
      watch.schemaMayHaveChanged();
    }
    for (int i = 0; writes != null && i < writes.length; i++) {
      ColumnWrite<?> column = writes[i];
      if (column != null && undone) {
        column.write.abandon();
      } else if (column != null) {
        column.write.close();
      }
    }
    epoch.ended.increment();
    epoch.open.decrementAndGet();
  }

  /** Ends it once the server has, although the connection will not tell. */
  void endUnseen() {
    if (writes == null) {
      end(false);
    } else {
      watch.afterServerSettles(() -> end(false));
    }
  }
}
