package io.bloomgate.spring.internal.jdbc;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows the threads whose lookups a gate must not answer.
 *
 * <p>Above {@code READ COMMITTED}, a query sees rows that are deleted, fixes the snapshot of later
 * queries, and under {@code SERIALIZABLE} records what it did not find. And beside other writers, a
 * transaction's own write may set off a trigger that the catalog does not show yet.
 */
final class OwnViews {
  @SuppressWarnings("ThreadLocalUsage") // Each application context has connections of its own.
  private final ThreadLocal<List<WatchedConnection>> connections = new ThreadLocal<>();

  private volatile boolean snapshotsByDefault;

  void snapshotsByDefault() {
    snapshotsByDefault = true;
  }

  /** Counts the connection as this thread's, for as long as it has a view of its own. */
  void add(WatchedConnection connection) {
    List<WatchedConnection> own = connections.get();
    if (own == null) {
      own = new ArrayList<>(2);
      connections.set(own);
    }
    own.removeIf(other -> other.equals(connection) || !other.hasOwnView());
    own.add(connection);
  }

  boolean onThisThread() {
    List<WatchedConnection> own = connections.get();
    if (own != null && !own.isEmpty()) {
      own.removeIf(connection -> !connection.hasOwnView());
      if (!own.isEmpty()) {
        return true;
      }
    }
    // A lazy data source sets the level only with the first statement.
    Integer level = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
    return level != null
        ? level > Connection.TRANSACTION_READ_COMMITTED
        : snapshotsByDefault && TransactionSynchronizationManager.isActualTransactionActive();
  }
}
