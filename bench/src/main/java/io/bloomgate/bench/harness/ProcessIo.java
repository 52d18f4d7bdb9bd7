package io.bloomgate.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The bytes that a process has read or written through system calls, as Linux counts them, whether
 * or not they came from the page cache. Not thread-safe.
 */
public final class ProcessIo {
  /** Which bytes to count. */
  public enum Direction {
    READ("rchar"),
    WRITTEN("wchar");

    private final String field;

    Direction(String field) {
      this.field = field;
    }
  }

  private final Path process;
  private final Direction direction;
  private final String threadName;
  private final Map<Path, Long> ofThreads = new HashMap<>();

  /** Counts for the whole process, and apart for its threads of that name. */
  public ProcessIo(long pid, Direction direction, String threadName) {
    this.process = Path.of("/proc", Long.toString(pid));
    this.direction = direction;
    this.threadName = threadName;
  }

  public static boolean isAvailable() {
    return Files.isReadable(Path.of("/proc/self/io"));
  }

  public long total() throws IOException {
    return read(process);
  }

  /** A thread that has ended counts with what it had at the last call. */
  public long ofNamedThreads() throws IOException {
    try (Stream<Path> threads = Files.list(process.resolve("task"))) {
      for (Path thread : threads.toList()) {
        try {
          if (Files.readString(thread.resolve("comm")).strip().equals(threadName)) {
            ofThreads.put(thread, read(thread));
          }
        } catch (IOException e) {
          if (Files.exists(thread)) {
            throw e;
          }
        }
      }
    }
    return ofThreads.values().stream().mapToLong(Long::longValue).sum();
  }

  private long read(Path task) throws IOException {
    String counts = Files.readString(task.resolve("io"));
    return Long.parseLong(counts.replaceAll("(?s).*" + direction.field + ": (\\d+).*", "$1"));
  }
}
