package io.bloomgate.springtx;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.transaction.support.ResourceHolderSupport;

/**
 * Holds the ends that Spring has reported until they are sure. Thread-safe.
 *
 * <p>A manager that binds nothing to the thread, as JTA's, may have begun a transaction within the
 * one on the DAO's connection. Spring then reports the end of the inner one, and no callback tells
 * the two apart. But a manager clears its holder once its own transaction is over, which is just
 * after the last callback. So an end counts when the next gated call, or else a timer, finds the
 * holder cleared.
 */
final class ReportedEnds {
  private static final Executor SOON = CompletableFuture.delayedExecutor(20, MILLISECONDS);

  private static final class End {
    private final ResourceHolderSupport holder;
    private final Runnable action;
    private boolean done;

    End(ResourceHolderSupport holder, Runnable action) {
      this.holder = holder;
      this.action = action;
    }

    /** Returns true only when the action has run, on whichever thread. */
    synchronized boolean runIfOver() {
      if (!done && !holder.isSynchronizedWithTransaction()) {
        done = true;
        action.run();
      }
      return done;
    }
  }

  private final Queue<End> unsure = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean timerSet = new AtomicBoolean();

  /** Runs the action once the holder's transaction is over. */
  void add(ResourceHolderSupport holder, Runnable action) {
    unsure.add(new End(holder, action));
    setTimer();
  }

  /** Runs the actions of the transactions that are over. */
  void confirm() {
    if (!unsure.isEmpty()) {
      unsure.removeIf(End::runIfOver);
    }
  }

  private void setTimer() {
    if (!timerSet.get() && timerSet.compareAndSet(false, true)) {
      SOON.execute(
          () -> {
            timerSet.set(false);
            confirm();
            if (!unsure.isEmpty()) {
              setTimer();
            }
          });
    }
  }
}
