package io.bloomgate.spring.internal.sql;

import org.jspecify.annotations.Nullable;

/** What a statement stores in a column. */
public sealed interface AssignedValue {
  /** The value of a JDBC parameter, counted from 1. */
  record Parameter(int index) implements AssignedValue {}

  /** A {@code Long}, a {@code String} or null. */
  record Literal(@Nullable Object value) implements AssignedValue {}

  /** A value that only the server knows. */
  record Computed() implements AssignedValue {}
}
