package io.bloomgate.spring.internal.repository;

import io.bloomgate.dao.internal.gate.Absence;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * A repository method that finds nothing unless one column holds its argument.
 *
 * @param attribute what it compares, or null for the id
 * @param commits whether it has a transaction of its own that flushes
 */
public record LookupMethod(
    Method method, Kind kind, @Nullable String attribute, Absence absence, boolean commits) {
  public enum Kind {
    /** Asks the persistence context and then the database, and flushes nothing. */
    FIND,
    /** Flushes, and asks the database. */
    QUERY,
    /** As a query, for several ids. */
    QUERY_ALL
  }
}
