package io.bloomgate.springtx;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.transaction.support.ResourceHolderSupport;

/**
 * What Spring has bound to the thread, read for signs of open transactions. Each manager of local
 * transactions binds a holder of its resource. A holder of an unknown kind counts as a transaction.
 */
final class BoundResources {
  private static final Probe PROBE = new Probe();

  private final List<ConnectionHolder> borrowed = new ArrayList<>(0);
  private @Nullable ConnectionHolder transactional;
  private @Nullable ResourceHolderSupport session;
  private int transactions;

  /** Only a transaction manager may ask a holder whether its transaction is active. */
  @SuppressWarnings("serial") // Never serialized.
  private static final class Probe extends DataSourceTransactionManager {
    Probe() {
      setDataSource(new SimpleDriverDataSource());
    }

    boolean isActive(ConnectionHolder holder) {
      Object transaction = doGetTransaction();
      ((JdbcTransactionObjectSupport) transaction).setConnectionHolder(holder);
      return isExistingTransaction(transaction);
    }
  }

  BoundResources(Collection<Object> resources) {
    int sessions = 0;
    int exposed = 0;
    // Copied, as asking Spring for a resource may remove a stale one.
    for (Object resource : resources.toArray()) {
      if (resource instanceof ConnectionHolder holder) {
        if (PROBE.isActive(holder)) {
          transactional = holder;
          transactions++;
        } else if (holder.isSynchronizedWithTransaction()) {
          borrowed.add(holder);
        } else {
          // The managers of JPA and Hibernate show their session's connection in this way.
          transactional = holder;
          exposed++;
        }
      } else if (resource instanceof ResourceHolderSupport holder
          && holder.isSynchronizedWithTransaction()) {
        String kind = holder.getClass().getName();
        if (kind.startsWith("org.springframework.orm.")) {
          session = holder;
          sessions++;
        } else if (!kind.equals("org.mybatis.spring.SqlSessionHolder")) {
          transactions++;
        }
      }
    }
    transactions += Math.max(sessions, exposed);
  }

  /** Returns how many transactions may be open, at most. Those of JTA show nothing. */
  int transactions() {
    return transactions;
  }

  /** Where there is one transaction, returns the holder of its connection, if it shows one. */
  @Nullable ConnectionHolder transactionalConnection() {
    return transactional;
  }

  /** Returns what the manager of that connection will clear at its end, or null for nothing. */
  @Nullable ResourceHolderSupport clearedAtEnd() {
    return transactional == null || transactional.isSynchronizedWithTransaction()
        ? transactional
        : session;
  }

  /** Returns whether no connection that is held outside a transaction can have a snapshot. */
  boolean allCommitByThemselves() {
    try {
      for (ConnectionHolder holder : borrowed) {
        if (holder.getConnectionHandle() != null && !holder.getConnection().getAutoCommit()) {
          return false;
        }
      }
      return true;
    } catch (SQLException broken) {
      return false;
    }
  }
}
