package io.bloomgate.bench.duel;

import java.io.Serializable;

/** What two contenders are compared on. */
public interface Scenario extends Serializable {
  /** Returns one side's operations. Runs beside the other side's call. */
  Work work(Side side) throws Exception;

  /**
   * Returns whether operations leave nothing behind, neither writes nor cached values. Otherwise
   * both contenders run equally many, so that they stay in the same state.
   */
  default boolean isStateless() {
    return false;
  }

  /** Returns whether only one step may run at a time. */
  default boolean isForOneThread() {
    return false;
  }
}
