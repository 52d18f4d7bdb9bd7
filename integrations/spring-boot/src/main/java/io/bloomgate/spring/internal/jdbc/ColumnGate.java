package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.dao.Gate;
import io.bloomgate.dao.OpenWrite;
import io.bloomgate.spring.internal.sql.Target;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The gate of one column. Thread-safe. */
public final class ColumnGate<K> {
  public final Gate<K> gate;
  public final KeyType<K> type;
  final String schema;
  final Target target;

  /** Whether Hibernate's SQL names the schema, so that no search path can lead elsewhere. */
  final boolean qualified;

  /** Why lookups pass through, besides what the gate itself knows. */
  enum Cause {
    /** Something may be written at any time from now on. */
    UNSEEN_WRITES,
    OTHER_WRITER,
    AMBIGUOUS_NAME,
    SEARCH_PATH
  }

  // Guarded by this.
  private final Map<Cause, String> reasons = new EnumMap<>(Cause.class);

  /** Makes the gate itself pass through while there is a reason, so that its meters agree. */
  private @Nullable OpenWrite<K> hold;

  public ColumnGate(
      Gate<K> gate, KeyType<K> type, String schema, Target target, boolean qualified) {
    this.gate = gate;
    this.type = type;
    this.schema = schema;
    this.target = target;
    this.qualified = qualified;
  }

  /** Says why lookups by a table's bare name may not read the scanned table. */
  public static String ambiguityOf(String table) {
    return "several schemas have a table "
        + table
        + ", and the search path decides between them; if the entity has only one of them, name its"
        + " schema in @Table or in hibernate.default_schema";
  }

  public synchronized Optional<String> whyPassingThrough() {
    return reasons.values().stream().findFirst().or(gate::whyPassingThrough);
  }

  /** While its name is unique, any search path finds the scanned table or none. */
  void checkName(boolean ambiguous) {
    String reason = !qualified && ambiguous ? ambiguityOf(target.table()) : null;
    if (passThrough(Cause.AMBIGUOUS_NAME, reason) && reason != null) {
      Watch.LOG.warn(
          "Lookups of " + target.table() + "." + target.column() + " pass through, as " + reason);
    }
  }

  /** Sets a reason to pass through, or clears it with null. Returns whether that is a change. */
  synchronized boolean passThrough(Cause cause, @Nullable String reason) {
    if (reason != null) {
      hold = hold != null ? hold : doubt();
      return reasons.putIfAbsent(cause, reason) == null;
    }
    boolean changed = reasons.remove(cause) != null;
    if (reasons.isEmpty() && hold != null) {
      hold.abandon();
      hold = null;
    }
    return changed;
  }

  /** Passes lookups through until the result is closed and the keys are known, or abandoned. */
  OpenWrite<K> doubt() {
    OpenWrite<K> write = gate.beginWrite();
    write.addUnknownKeys();
    return write;
  }
}
