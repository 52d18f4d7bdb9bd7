package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.spring.internal.gate.KeyMapping;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values bound to a prepared statement, as far as they can be keys. Not thread-safe. */
final class BoundParameters {
  static final BoundParameters NONE = new BoundParameters(new Object[0]);

  /** Stands for a value from which no key can be read. */
  private static final Object UNREADABLE = new Object();

  private static final Object NULL = new Object();

  private @Nullable Object[] values;

  BoundParameters() {
    this(new Object[8]);
  }

  private BoundParameters(@Nullable Object[] values) {
    this.values = values;
  }

  /** Records a call of a setter that the driver has accepted, whose first argument is the index. */
  void set(String setter, @Nullable Object[] arguments, int index) {
    if (index > values.length) {
      values = Arrays.copyOf(values, 2 * index);
    }
    Object value = arguments[1];
    values[index - 1] =
        value == null || setter.equals("setNull")
            ? NULL
            : isSentAsIs(setter, value, arguments) ? value : UNREADABLE;
  }

  private static boolean isSentAsIs(String setter, Object value, @Nullable Object[] arguments) {
    return KeyMapping.of(value.getClass()) != null
        && (arguments.length == 2
            || (setter.equals("setObject")
                && arguments.length == 3
                && arguments[2] instanceof Integer sqlType
                && KeyMapping.isSentUnchanged(value.getClass(), sqlType)));
  }

  /** Returns null for SQL's null. */
  @Nullable Object get(int index) {
    Object value = index <= values.length ? values[index - 1] : null;
    return value == null ? UNREADABLE : value.equals(NULL) ? null : value;
  }

  BoundParameters copy() {
    return new BoundParameters(values.clone());
  }
}
