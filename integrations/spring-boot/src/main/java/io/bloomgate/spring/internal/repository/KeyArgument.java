package io.bloomgate.spring.internal.repository;

import io.bloomgate.spring.internal.gate.ColumnGate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The argument of a lookup that has its keys, and the gate that knows them. Thread-safe. */
public final class KeyArgument<K> {
  final ColumnGate<K> column;
  final int position;
  final boolean several;
  private final Class<?> keyClass;
  private final boolean ignoresCase;

  public KeyArgument(Condition condition, MappedColumn mapped, ColumnGate<K> column) {
    this.column = column;
    this.position = condition.parameters().get(0);
    this.several = condition.takesSeveral();
    this.keyClass = mapped.keyClass();
    this.ignoresCase = condition.ignoresCaseOf(mapped);
  }

  /** Returns the keys of a call, or none unless the gate can speak for all of them. */
  List<K> keysOf(@Nullable Object[] arguments) {
    if (!several) {
      K key = keyOf(arguments[position]);
      return key == null ? List.of() : List.of(key);
    }
    Collection<?> elements = OtherArguments.elementsOf(arguments[position], true);
    List<K> keys = new ArrayList<>(elements.size());
    for (Object element : elements) {
      K key = keyOf(element);
      if (key == null) {
        return List.of();
      }
      keys.add(key);
    }
    return keys;
  }

  /** Returns null for an argument that would be converted, refused or compared with null. */
  @Nullable K keyOf(@Nullable Object argument) {
    boolean refused =
        argument instanceof String text
            && (text.indexOf('\0') >= 0 || (ignoresCase && !column.coversCaseOf(text)));
    return argument != null && argument.getClass() == keyClass && !refused
        ? column.type.stored().apply(argument)
        : null;
  }
}
