package io.bloomgate.spring.internal.jdbc;

import java.sql.Connection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows the threads whose transaction may see other rows than a gate knows of, and whose lookups
 * the database must therefore answer. There are three reasons.
 *
 * <ul>
 *   <li>Above {@code READ COMMITTED}, a query sees rows that have since been deleted. It also fixes
 *       the snapshot of later queries, and under {@code SERIALIZABLE} it records what it did not
 *       find.
 *   <li>Where there are other writers, the transaction's own write may set off a trigger that one
 *       of them has added since the catalog was read. No feed reports its rows before the commit.
 *   <li>A search path that is set for one transaction may lead to another table.
 * </ul>
 */
final class IsolatedThreads {
  /** Not a thread-local, which would keep the application's classes after a redeployment. */
  private final Map<Thread, Set<WatchedConnection>> connections = new ConcurrentHashMap<>();

  private volatile boolean snapshotsByDefault;

  /**
   * From now on, takes a Spring transaction that names no level to be above {@code READ COMMITTED}.
   */
  void snapshotsByDefault() {
    snapshotsByDefault = true;
  }

  /** Says that the thread uses an isolated connection. */
  void add(Thread thread, WatchedConnection connection) {
    connections.compute(
        thread,
        (unused, before) -> {
          Set<WatchedConnection> own = before != null ? before : new HashSet<>();
          own.add(connection);
          return own;
        });
  }

  void remove(Thread thread, WatchedConnection connection) {
    connections.computeIfPresent(
        thread, (unused, own) -> own.remove(connection) && own.isEmpty() ? null : own);
  }

  boolean includesCurrent() {
    if (connections.containsKey(Thread.currentThread())) {
      return true;
    }
    // A lazy data source sets the level only with the first statement.
    Integer level = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
    return level != null
        ? level > Connection.TRANSACTION_READ_COMMITTED
        : snapshotsByDefault && TransactionSynchronizationManager.isActualTransactionActive();
  }
}
