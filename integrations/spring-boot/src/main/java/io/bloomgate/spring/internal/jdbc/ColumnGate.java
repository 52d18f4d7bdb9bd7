package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.dao.Gate;
import io.bloomgate.dao.OpenWrite;
import io.bloomgate.spring.internal.sql.Catalog;
import io.bloomgate.spring.internal.sql.Target;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The gate of one column. Thread-safe. */
public final class ColumnGate<K> {
  public final Gate<K> gate;
  public final KeyType<K> type;
  final Target target;

  /** Whether Hibernate's SQL names the schema, so that no search path can lead elsewhere. */
  private final boolean qualified;

  private volatile @Nullable String ambiguity;
  private volatile @Nullable String barrier;

  public ColumnGate(Gate<K> gate, KeyType<K> type, Target target, boolean qualified) {
    this.gate = gate;
    this.type = type;
    this.target = target;
    this.qualified = qualified;
  }

  /** Returns why lookups by a table's bare name may not read the scanned table, or null. */
  public static @Nullable String ambiguityOf(String table, Catalog catalog) {
    return catalog.isAmbiguous(table)
        ? "several schemas have a table "
            + table
            + "; if the entity has only one of them, name its schema in @Table or in"
            + " hibernate.default_schema"
        : null;
  }

  /** Returns whether the gate speaks for the table that a lookup would read. */
  public boolean applies() {
    return ambiguity == null && barrier == null;
  }

  public Optional<String> whyPassingThrough() {
    return Optional.ofNullable(barrier)
        .or(() -> Optional.ofNullable(ambiguity))
        .or(gate::whyPassingThrough);
  }

  void check(Catalog catalog) {
    ambiguity = qualified ? null : ambiguityOf(target.table(), catalog);
  }

  void searchPathChanged() {
    if (!qualified) {
      openForGood(
          "a connection has changed its search path; name the entity's schema in @Table or in"
              + " hibernate.default_schema");
    }
  }

  void openForGood(String reason) {
    if (barrier == null) {
      barrier = reason;
      Watch.LOG.warn(
          "Lookups of "
              + target.table()
              + "."
              + target.column()
              + " pass through from now on: "
              + reason);
    }
  }

  /** Passes lookups through until the result is closed and the keys are known, or abandoned. */
  OpenWrite<K> doubt() {
    OpenWrite<K> write = gate.beginWrite();
    write.addUnknownKeys();
    return write;
  }
}
