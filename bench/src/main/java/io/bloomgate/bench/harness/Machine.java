package io.bloomgate.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** What the measurements ran on. */
public final class Machine {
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
