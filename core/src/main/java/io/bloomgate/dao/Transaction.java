package io.bloomgate.dao;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Marks a transaction of the backend, for the thread that called {@link Gate#transaction}. It
 * neither begins nor commits one.
 */
public final class Transaction implements AutoCloseable {
  private final Runnable leave;
  private final AtomicBoolean closed = new AtomicBoolean();

  Transaction(Runnable leave) {
    this.leave = leave;
  }

  /** Says that the transaction has committed or rolled back. Any thread may, and more than once. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      leave.run();
    }
  }
}
