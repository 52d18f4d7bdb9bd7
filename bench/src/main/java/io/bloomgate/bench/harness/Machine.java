package io.bloomgate.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.google.common.math.Stats;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** What the measurements ran on. */
public final class Machine {
  private static final long PROBE_NANOS = 200_000_000;
  private static final double LEAST_FREE_SHARE = 0.7;

  private Machine() {}

  public static String summary() {
    return "%s %s, %s cores, Java %s"
        .formatted(
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("java.version"));
  }

  public static long memoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  /** Returns the processor's name, where the system tells it. */
  public static Optional<String> processor() {
    return field("/proc/cpuinfo", "model name");
  }

  /** Returns the bytes that this process has made a disk deliver, or NaN where none counts them. */
  public static double diskBytesRead() {
    return field("/proc/self/io", "read_bytes").map(Double::parseDouble).orElse(Double.NaN);
  }

  /** Returns the bytes that this process has passed to write calls, or NaN where none counts. */
  public static double bytesWritten() {
    return field("/proc/self/io", "wchar").map(Double::parseDouble).orElse(Double.NaN);
  }

  /** Returns the CPU time of all threads of this process, native ones included. */
  public static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
  }

  /**
   * Returns the CPU time of the Java threads that are alive. It has a finer grain than the other.
   */
  static long javaCpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
  }

  /** Keeps every core busy for a moment, and returns whether other work took much of their time. */
  public static boolean isBusy() throws Exception {
    int cores = Runtime.getRuntime().availableProcessors();
    try (Parallel parallel = new Parallel(cores)) {
      List<Double> shares =
          parallel.run(Collections.<Callable<Double>>nCopies(cores, Machine::shareOfACore));
      return Stats.meanOf(shares) < LEAST_FREE_SHARE;
    }
  }

  private static double shareOfACore() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long start = System.nanoTime();
    long before = threads.getCurrentThreadCpuTime();
    long used = 0;
    while (System.nanoTime() - start < PROBE_NANOS) {
      used = threads.getCurrentThreadCpuTime() - before;
    }
    return (double) used / PROBE_NANOS;
  }

  /** Returns the time that this JVM has spent compiling, or 0 if it does not tell. */
  static long jitMillis() {
    var jit = ManagementFactory.getCompilationMXBean();
    return jit != null && jit.isCompilationTimeMonitoringSupported()
        ? jit.getTotalCompilationTime()
        : 0;
  }

  private static Optional<String> field(String file, String name) {
    try (Stream<String> lines = Files.lines(Path.of(file))) {
      return lines
          .filter(line -> line.startsWith(name))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst();
    } catch (IOException notLinux) {
      return Optional.empty();
    }
  }

  /** Returns the Maven version, which the build writes into a resource. */
  public static String bloomgateVersion() {
    try {
      return Resources.toString(Resources.getResource(Machine.class, "version.txt"), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
