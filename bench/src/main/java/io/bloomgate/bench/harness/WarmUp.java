package io.bloomgate.bench.harness;

import java.lang.management.ManagementFactory;

/**
 * Decides when to stop warming up: once the JIT has gone quiet, as a new JVM's takes a while to.
 */
public final class WarmUp {
  private static final double QUIET_SHARE = 0.05;
  private static final int MAX_FACTOR = 8;

  private final int minRounds;
  private int rounds;
  private int quietRounds;
  private long nanos = System.nanoTime();
  private long jitMillis = jitMillis();

  public WarmUp(int minRounds) {
    this.minRounds = minRounds;
  }

  /** Counts the round that has just ended. */
  public void endRound() {
    long now = System.nanoTime();
    long jitNow = jitMillis();
    boolean quiet = (double) (jitNow - jitMillis) * 1e6 <= QUIET_SHARE * (double) (now - nanos);
    quietRounds = quiet ? quietRounds + 1 : 0;
    rounds++;
    nanos = now;
    jitMillis = jitNow;
  }

  /** A compilation is counted only when it ends, so one quiet round proves little. */
  public boolean isOver() {
    return rounds >= MAX_FACTOR * minRounds || (rounds >= minRounds && quietRounds >= 2);
  }

  private static long jitMillis() {
    var jit = ManagementFactory.getCompilationMXBean();
    return jit != null && jit.isCompilationTimeMonitoringSupported()
        ? jit.getTotalCompilationTime()
        : 0;
  }
}
