package io.bloomgate.spring.internal.sql;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One write that a statement spells out.
 *
 * @param table without its schema, so tables of one name count as one
 * @param assigned the values of each column that it names, or null if it may assign anything
 */
record TableWrite(Event event, String table, @Nullable Map<String, List<AssignedValue>> assigned) {
  /** What a {@code TRUNCATE} is taken to write to, as it may cascade to any table. */
  static final String EVERY_TABLE = "";

  enum Event {
    INSERT(4),
    DELETE(8),
    UPDATE(16),
    TRUNCATE(32);

    /** As in {@code pg_trigger.tgtype}. */
    final int bit;

    Event(int bit) {
      this.bit = bit;
    }
  }

  /** Returns no values for a column that it leaves out. */
  List<AssignedValue> valuesOf(String column) {
    return assigned == null
        ? List.of(new AssignedValue.Computed())
        : assigned.getOrDefault(column, List.of());
  }
}
