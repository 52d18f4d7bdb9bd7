package io.bloomgate.spring.internal.repository;

import io.bloomgate.dao.internal.gate.Absence;
import java.lang.reflect.Method;

/**
 * A repository method that finds nothing unless a column holds one of its arguments.
 *
 * @param commits whether it has a transaction of its own that flushes
 */
public record LookupMethod(
    Method method, Kind kind, LookupQuery query, Absence absence, boolean commits) {
  public enum Kind {
    /** Asks the persistence context and then the database, and flushes nothing. */
    FIND,
    /** Flushes, and asks the database. */
    QUERY,
    /** As a query, for several ids, each of which is a lookup of its own. */
    QUERY_ALL
  }
}
