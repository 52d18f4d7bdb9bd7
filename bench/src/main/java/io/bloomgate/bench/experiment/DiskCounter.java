package io.bloomgate.bench.experiment;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The operating system's count of the bytes that this process made a disk deliver. */
final class DiskCounter {
  private static final Path SOURCE = Path.of("/proc/self/io");
  private static final String FIELD = "read_bytes:";

  private DiskCounter() {}

  /** Returns the count so far, or NaN on a system that keeps none. */
  static double bytesRead() {
    try {
      return Files.readAllLines(SOURCE).stream()
          .filter(line -> line.startsWith(FIELD))
          .mapToDouble(line -> Double.parseDouble(line.substring(FIELD.length())))
          .findFirst()
          .orElse(Double.NaN);
    } catch (IOException notLinux) {
      return Double.NaN;
    }
  }
}
