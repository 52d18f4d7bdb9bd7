package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.internal.background.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A JVM that a test has started. Every wait for it has a limit, and closing it kills it. */
public final class ChildJvm implements AutoCloseable {
  private static final long LIMIT_SECONDS = 240;

  private final Process process;
  private final PrintStream input;

  @SuppressWarnings("JdkObsolete") // Two threads append to it.
  private final StringBuffer output = new StringBuffer();

  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();
  private final List<Thread> readers;

  /**
   * Returns the command for a main class on the test's class path, in a JVM that starts quickly.
   *
   * @param options come after the usual ones, so another {@code -cp} replaces the class path
   */
  public static ProcessBuilder command(List<String> options, Class<?> main, Object... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(options);
    command.add(main.getName());
    Arrays.stream(arguments).map(Object::toString).forEach(command::add);
    return new ProcessBuilder(command);
  }

  public static ChildJvm start(List<String> options, Class<?> main, Object... arguments)
      throws IOException {
    return new ChildJvm(command(options, main, arguments));
  }

  /** Starts a {@link #command}, to which the caller may have added a launcher or variables. */
  public ChildJvm(ProcessBuilder command) throws IOException {
    process = command.start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
    readers =
        List.of(
            read(process.inputReader(UTF_8), lines::add),
            read(process.errorReader(UTF_8), line -> {}));
  }

  /** Gives the sink each line as it comes, and nothing at the end. */
  private Thread read(BufferedReader reader, Consumer<Optional<String>> sink) {
    Runnable copy =
        () -> {
          try (reader) {
            for (String line; (line = reader.readLine()) != null; ) {
              output.append(line + "\n");
              sink.accept(Optional.of(line));
            }
          } catch (IOException killed) {
            // Killing a process closes its streams.
          } finally {
            sink.accept(Optional.empty());
          }
        };
    Thread thread = DaemonThreads.daemon("child-output", copy);
    thread.start();
    return thread;
  }

  public Process process() {
    return process;
  }

  public void send(String line) {
    input.println(line);
  }

  /** Returns the next line of standard output, or null once the child has ended. */
  @SuppressWarnings("NullOptional") // The queue gives null on a time-out.
  public String readLine() throws InterruptedException {
    Optional<String> line = lines.poll(LIMIT_SECONDS, TimeUnit.SECONDS);
    if (line == null) {
      throw new AssertionError("The child has fallen silent:\n" + output);
    }
    if (line.isEmpty()) {
      lines.add(line);
    }
    return line.orElse(null);
  }

  /** Returns all that the child has printed so far, on both streams. */
  public String output() {
    return output.toString();
  }

  /** Waits for the child and for its output, and returns its exit code. */
  public int exitCode() throws InterruptedException {
    try {
      if (!process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
        throw new AssertionError("The child does not end:\n" + output);
      }
      for (Thread reader : readers) {
        reader.join(TimeUnit.SECONDS.toMillis(LIMIT_SECONDS));
      }
      return process.exitValue();
    } finally {
      close();
    }
  }

  /** Waits for the child, fails unless it ended normally, and returns what it printed. */
  public String finish() throws InterruptedException {
    int exitCode = exitCode();
    if (exitCode != 0) {
      throw new AssertionError("The child ended with " + exitCode + ":\n" + output);
    }
    return output();
  }

  /** Kills the child as a crash would, and waits until it is gone. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().orTimeout(LIMIT_SECONDS, TimeUnit.SECONDS).join();
  }
}
