package io.bloomgate.spring.internal.gate;

import io.bloomgate.dao.OpenWrite;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open write to one column, which knows what caused it. So a gate that passes lookups through
 * for a write can say for which. Used by one thread at a time, but any may call {@link #explain}.
 */
public final class ColumnWrite<K> {
  /** The likeliest reason comes last. Too many keys count as unknown, which only the gate sees. */
  private static final Comparator<ColumnWrite<?>> BLAME =
      Comparator.<ColumnWrite<?>, Boolean>comparing(write -> write.unknown)
          .thenComparingLong(write -> write.keys);

  public final ColumnGate<K> column;
  private final OpenWrite<K> write;

  /** The latest statement, or else the first whose keys were unknown. */
  private volatile Supplier<String> cause;

  private volatile boolean unknown;

  /** Another thread may read an old value, which is good enough to explain. */
  private long keys;

  public ColumnWrite(ColumnGate<K> column, Supplier<String> cause) {
    this.column = column;
    this.cause = cause;
    this.write = column.gate.beginWrite();
    column.openWrites.add(this);
  }

  /** Adds the cause to a gate's reason to pass through, if that reason is one of these writes. */
  static String explain(String reason, Set<ColumnWrite<?>> open) {
    if (!reason.endsWith("has not ended")) {
      return reason;
    }
    return open.stream().max(BLAME).map(write -> reason + ": " + write.cause.get()).orElse(reason);
  }

  /** Names the statement whose keys come next. */
  public void continueWith(Supplier<String> statement) {
    if (!unknown) {
      cause = statement;
    }
  }

  /** Adds a value that is sent to the column, or read from it. Null is SQL's. */
  public void add(@Nullable Object value) {
    if (value == null) {
      return;
    }
    K key = column.type.stored().apply(value);
    if (key == null) {
      addUnknownKeys();
      return;
    }
    try {
      write.add(key);
      keys++;
    } catch (IllegalArgumentException noBytes) {
      // The codec refuses text that has no UTF-8 form, and the driver sends other text in its
      // place.
      addUnknownKeys();
    }
  }

  /** See {@link OpenWrite#addUnknownKeys}. */
  public void addUnknownKeys() {
    unknown = true;
    write.addUnknownKeys();
  }

  /** See {@link OpenWrite#expectKeys}. */
  public void expectKeys() {
    write.expectKeys();
  }

  /** See {@link OpenWrite#keysAdded}. */
  public void keysAdded() {
    write.keysAdded();
  }

  /** See {@link OpenWrite#abandon}. */
  public void abandon() {
    write.abandon();
    column.openWrites.remove(this);
  }

  /** See {@link OpenWrite#close}. */
  public void close() {
    write.close();
    column.openWrites.remove(this);
  }
}
