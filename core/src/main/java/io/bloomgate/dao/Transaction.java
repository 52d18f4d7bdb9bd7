package io.bloomgate.dao;

import io.bloomgate.dao.internal.gate.TransactionMarks;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Marks a transaction of the backend, for the thread that called {@link Gate#transaction}. It
 * neither begins nor ends one by itself.
 */
public final class Transaction implements AutoCloseable {
  private final TransactionMarks.Scope scope;
  private final AtomicBoolean closed = new AtomicBoolean();

  Transaction(TransactionMarks.Scope scope) {
    this.scope = scope;
  }

  /**
   * Runs the backend's commit. If that fails without an answer, as in a time-out, the transaction
   * may still commit after {@link #close}, and the gate allows for that.
   *
   * @throws IllegalStateException if this mark is closed
   */
  public <X extends Exception> void commit(Gate.Action<X> commit) throws X {
    if (closed.get()) {
      throw new IllegalStateException("The transaction's mark is closed");
    }
    try {
      commit.run();
    } catch (Throwable failure) {
      scope.commitFailed(failure);
      throw failure;
    }
  }

  /** Says that the transaction has committed or rolled back. Any thread may, and more than once. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      scope.leave();
    }
  }
}
