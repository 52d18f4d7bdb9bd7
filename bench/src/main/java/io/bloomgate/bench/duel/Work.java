package io.bloomgate.bench.duel;

/** An endless supply of operations for one contender. */
@FunctionalInterface
public interface Work {
  /** Operations that are ready to run, on any thread. They check their own answers. */
  @FunctionalInterface
  interface Step {
    void run() throws Exception;
  }

  /** Makes the keys and values of the next operations. Only running the step is timed. */
  Step prepare(int operations) throws Exception;

  /** By default few enough for their keys to stay in the CPU's cache, as a caller's keys would. */
  default int maxStep() {
    return 8_192;
  }
}
