package io.bloomgate.spring.internal.repository;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.Part.IgnoreCaseType;

/**
 * One of the conditions of a lookup, all of which a row must meet.
 *
 * @param attribute the path to what it compares, such as {@code contact.email}; null for the id
 * @param parameters the positions of its arguments among the method's
 */
public record Condition(
    @Nullable String attribute,
    Part.Type operator,
    IgnoreCaseType ignoreCase,
    List<Integer> parameters) {
  static final Condition ID =
      new Condition(null, Part.Type.SIMPLE_PROPERTY, IgnoreCaseType.NEVER, List.of(0));

  /** Returns whether only a row that holds its argument, or one of them, can meet it. */
  public boolean namesKeys() {
    return operator == Part.Type.SIMPLE_PROPERTY || operator == Part.Type.IN;
  }

  boolean takesSeveral() {
    return operator == Part.Type.IN || operator == Part.Type.NOT_IN;
  }

  /** {@code AllIgnoreCase} applies to text alone. */
  public boolean ignoresCaseOf(MappedColumn column) {
    return ignoreCase == IgnoreCaseType.ALWAYS
        || (ignoreCase == IgnoreCaseType.WHEN_POSSIBLE && column.keyClass() == String.class);
  }
}
