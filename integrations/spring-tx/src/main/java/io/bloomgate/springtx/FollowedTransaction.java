package io.bloomgate.springtx;

import static org.springframework.transaction.support.TransactionSynchronizationManager.bindResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;
import static org.springframework.transaction.support.TransactionSynchronizationManager.unbindResourceIfPossible;

import io.bloomgate.dao.TransactionSource.Handle;
import io.bloomgate.dao.TransactionSource.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Reports the end of one Spring transaction to one gate. It has the default order, which is last,
 * so MyBatis has flushed its batch, and borrowed connections are back, before it hears of each
 * step.
 *
 * <p>After the commit, Spring runs callbacks with the connection still bound. What they write is a
 * new transaction of the database, which commits, if at all, after the last callback. So from
 * {@link #beforeCompletion} on, no call counts as a part of this one.
 */
final class FollowedTransaction implements TransactionSynchronization, ResourceHolder {
  private static final int PING_SECONDS = 1;

  private final Handle handle;
  private final long metAt;
  private final ConnectionAges ages;
  private final @Nullable ConnectionHolder holder;
  private final Executor onceOver;
  private final Object key;
  private final @Nullable Object connectionKey;
  private final Thread thread = Thread.currentThread();
  private final boolean actual = isActualTransactionActive();

  // JTA may report the end on another thread.
  private volatile @Nullable Connection physical;
  private volatile boolean committing;
  private volatile boolean completing;
  private volatile boolean ended;

  /**
   * Makes one that has yet to {@link #register}.
   *
   * @param metAt a moment within the transaction
   * @param holder null if it shows no connection
   * @param onceOver runs an action once a reported end is sure
   * @param key binds it to the thread, unless it is suspended or completing
   * @param connectionKey binds it to the thread until it ends
   */
  FollowedTransaction(
      Handle handle,
      long metAt,
      ConnectionAges ages,
      @Nullable ConnectionHolder holder,
      Executor onceOver,
      Object key,
      @Nullable Object connectionKey) {
    this.handle = handle;
    this.metAt = metAt;
    this.ages = ages;
    this.holder = holder;
    this.onceOver = onceOver;
    this.key = key;
    this.connectionKey = connectionKey;
  }

  void register() {
    registerSynchronization(this);
    bindResource(key, this);
    if (connectionKey != null) {
      bindResource(connectionKey, this);
    }
  }

  Handle handle() {
    return handle;
  }

  boolean isCompleting() {
    return completing;
  }

  @Override
  public void suspend() {
    unbindResourceIfPossible(key);
  }

  @Override
  public void resume() {
    if (!completing) {
      bindResource(key, this);
    }
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    committing = true;
  }

  @Override
  public void beforeCompletion() {
    completing = true;
    // A later callback may begin a new transaction, and Spring then suspends nothing.
    unbindResourceIfPossible(key);
    try {
      physical = holder == null ? null : ConnectionAges.physical(holder);
    } catch (SQLException broken) {
      physical = null;
    }
  }

  @Override
  public void afterCompletion(int status) {
    ended = true;
    Outcome outcome = outcomeOf(status);
    Connection connection = physical;
    onceOver.execute(
        () -> {
          handle.end(outcome);
          if (outcome == Outcome.ENDED && connection != null) {
            ages.ended(connection, metAt);
          }
        });
    if (Thread.currentThread() == thread) {
      unbindResourceIfPossible(key);
      if (connectionKey != null) {
        unbindResourceIfPossible(connectionKey);
      }
    }
  }

  private Outcome outcomeOf(int status) {
    if (!completing) {
      // It was met in a callback, perhaps after the commit.
      return Outcome.STILL_OPEN;
    }
    boolean known = status == STATUS_COMMITTED || (status == STATUS_ROLLED_BACK && isRolledBack());
    return known ? Outcome.ENDED : Outcome.IN_DOUBT;
  }

  /**
   * After a commit that threw, Spring may try a rollback, and report that. JDBC's own manager has
   * then had an answer on the same connection, so the commit is over. That of JPA may have sent
   * nothing, so the connection is asked now.
   */
  private boolean isRolledBack() {
    Connection connection = physical;
    if (!actual || (holder != null && holder.isSynchronizedWithTransaction())) {
      return true;
    }
    try {
      return connection == null ? !committing : connection.isValid(PING_SECONDS);
    } catch (SQLException | RuntimeException broken) {
      return false;
    }
  }

  /** Has Spring drop a binding that another thread's {@link #afterCompletion} could not. */
  @Override
  public boolean isVoid() {
    return ended;
  }

  @Override
  public void reset() {}

  @Override
  public void unbound() {}
}
