package io.bloomgate.dao;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A strict feed whose reports wait in a queue until a fence drains it. */
final class TestFeed implements ChangeFeed<Long>, ChangeFeed.Subscription {
  private final List<Long> queue = new ArrayList<>();
  final AtomicInteger fences = new AtomicInteger();
  final AtomicInteger closes = new AtomicInteger();
  volatile Listener<Long> listener;
  volatile boolean declines;
  final AtomicInteger timings = new AtomicInteger();
  volatile boolean broken;
  volatile boolean catchesUp;
  volatile Runnable beforeScan = () -> {};
  volatile Runnable onClose = () -> {};

  @Override
  public Subscription subscribe(Listener<Long> listener) {
    this.listener = listener;
    return this;
  }

  /** Plays another writer. */
  synchronized void commit(FakeDao dao, long id) {
    queue.add(dao.put(id));
  }

  @Override
  public synchronized boolean fence(boolean mayWait) {
    fences.incrementAndGet();
    if (broken) {
      throw new IllegalStateException("no connection");
    }
    if (declines || !mayWait) {
      return false;
    }
    queue.forEach(listener::addedAndVisible);
    queue.clear();
    return true;
  }

  @Override
  public void backendTook(long nanos) {
    timings.incrementAndGet();
  }

  @Override
  public void beforeScan() {
    beforeScan.run();
  }

  @Override
  public boolean catchUp() {
    return catchesUp;
  }

  @Override
  public void close() {
    closes.incrementAndGet();
    onClose.run();
  }
}
