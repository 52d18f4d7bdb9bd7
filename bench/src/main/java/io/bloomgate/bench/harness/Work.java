package io.bloomgate.bench.harness;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A contender's endless supply of operations, and what it does around each turn. */
public final class Work implements AutoCloseable {

  /** Something to run. A step of operations may run on any thread, and checks its own answers. */
  @FunctionalInterface
  public interface Step {
    void run() throws Exception;
  }

  /** Makes the keys and values of the next operations. Only running the step is timed. */
  @FunctionalInterface
  public interface Source {
    Step prepare(int operations) throws Exception;
  }

  private final Source source;

  /** Few enough for their keys to stay in the processor's cache, as a caller's keys would. */
  int maxStep = 8_192;

  @Nullable Callable<Work> eachTurn;
  Step awaitUpkeep = () -> {};
  Callable<? extends Serializable> afterTurn = () -> "";
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  public Work(Source source) {
    this.source = source;
  }

  /** Returns work that is opened anew before each turn and closed after it, both untimed. */
  public static Work eachTurn(Callable<Work> open) {
    Work work = new Work(operations -> () -> {});
    work.eachTurn = open;
    return work;
  }

  public Step prepare(int operations) throws Exception {
    return source.prepare(Math.min(operations, maxStep));
  }

  /** Sets the most operations that are prepared at once. */
  public Work maxStep(int operations) {
    maxStep = operations;
    return this;
  }

  /** Sets the wait that keeps background work out of the next contender's turn. It is timed. */
  public Work awaitUpkeep(Step wait) {
    awaitUpkeep = wait;
    return this;
  }

  /** Sets the untimed end of a turn, whose results become {@link Timing#details}. */
  public Work afterTurn(Callable<? extends Serializable> untimed) {
    afterTurn = untimed;
    return this;
  }

  /** Adds something to close when this work is over, before what was added earlier. */
  public Work closing(AutoCloseable opened) {
    resources.push(opened);
    return this;
  }

  @Override
  public void close() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }
}
