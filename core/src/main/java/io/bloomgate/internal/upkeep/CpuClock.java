package io.bloomgate.internal.upkeep;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The current thread's CPU time, or 0 in a JVM that cannot tell. */
final class CpuClock {
  private static final boolean AVAILABLE =
      ModuleLayer.boot().findModule("java.management").isPresent();

  private CpuClock() {}

  static long now() {
    if (!AVAILABLE) {
      return 0;
    }
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return threads.isCurrentThreadCpuTimeSupported() ? threads.getCurrentThreadCpuTime() : 0;
  }
}
