package io.bloomgate.internal.upkeep;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

/**
 * A clock that moves only when everybody sleeps, with threads of which exactly one runs at a time.
 * Which one runs next depends on nothing but the clock, so a run can be repeated exactly.
 */
final class VirtualTime implements AutoCloseable {
  /** Something to do at a time: run a timer's task, start a thread's task, or end a sleep. */
  private record Event(long nanos, long order, Runnable timer, Runnable task, Worker sleeper) {}

  private static final class Worker {
    final Semaphore turn = new Semaphore(0);
    Runnable task;
  }

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::nanos).thenComparingLong(Event::order));
  private final Deque<Worker> idle = new ArrayDeque<>();
  private Worker running = new Worker();
  private Throwable failure;
  private boolean closed;
  private long now;
  private long order;

  long now() {
    return now;
  }

  /** Returns whether no timer is set and no task runs. */
  boolean isQuiet() {
    return events.stream().allMatch(e -> e.timer instanceof Future<?> timer && timer.isCancelled());
  }

  /** Starts a task on a thread of its own. */
  void execute(Runnable task) {
    events.add(new Event(now, order++, null, task, null));
  }

  Future<?> schedule(Runnable task, long delayNanos) {
    FutureTask<Void> timer = new FutureTask<>(() -> runNotingFailure(task), null);
    events.add(new Event(now + Math.max(0, delayNanos), order++, timer, null, null));
    return timer;
  }

  /** Lets the time pass for the calling thread, while the others do what falls within it. */
  void sleep(long nanos) {
    if (events.isEmpty() || events.peek().nanos > now + nanos) {
      now += nanos;
      return;
    }
    Worker self = running;
    events.add(new Event(now + nanos, order++, null, null, self));
    yieldFrom(self);
  }

  /** Returns when it is this worker's turn again. */
  private void yieldFrom(Worker self) {
    Worker next = null;
    while (next == null) {
      Event event = events.remove();
      now = event.nanos;
      if (event.timer != null) {
        event.timer.run();
      } else if (event.task != null) {
        next = idle.isEmpty() ? newWorker() : idle.pop();
        next.task = event.task;
      } else {
        next = event.sleeper;
      }
    }
    if (next != self) {
      running = next;
      next.turn.release();
      self.turn.acquireUninterruptibly();
    }
  }

  private Worker newWorker() {
    Worker worker = new Worker();
    Thread thread =
        new Thread(
            () -> {
              worker.turn.acquireUninterruptibly();
              while (!closed) {
                runNotingFailure(worker.task);
                idle.push(worker);
                yieldFrom(worker);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return worker;
  }

  private void runNotingFailure(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
  }

  /** Ends the idle threads, and throws if a task has. */
  @Override
  public void close() {
    closed = true;
    idle.forEach(worker -> worker.turn.release());
    if (failure != null) {
      throw new AssertionError(failure);
    }
  }
}
