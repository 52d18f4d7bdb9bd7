package io.bloomgate.spring.internal.jdbc;

import java.sql.Connection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows the threads whose lookups a gate must not answer.
 *
 * <p>Above {@code READ COMMITTED}, a query sees rows that are deleted, fixes the snapshot of later
 * queries, and under {@code SERIALIZABLE} records what it did not find. And beside other writers, a
 * transaction's own write may set off a trigger that the catalog does not show yet. A search path
 * that is set for one transaction may lead to another table.
 */
final class OwnViews {
  /** Not a thread-local, which would keep the application's classes after a redeployment. */
  private final Map<Thread, Set<WatchedConnection>> connections = new ConcurrentHashMap<>();

  private volatile boolean snapshotsByDefault;

  void snapshotsByDefault() {
    snapshotsByDefault = true;
  }

  /** Counts a connection that has a view of its own as the thread's. */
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

  boolean onThisThread() {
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
