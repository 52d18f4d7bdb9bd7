package io.bloomgate.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** Another process. Its own main keeps a strict gate on {@code users}, and answers questions. */
final class Jvm implements AutoCloseable {
  final Process process;
  private final BufferedReader answers;
  private final PrintStream questions;

  Jvm(Class<?> main, String password, String... arguments) throws IOException {
    List<String> line = new ArrayList<>();
    line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    line.addAll(List.of("-Xmx24m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    line.addAll(
        List.of("-XX:+ExitOnOutOfMemoryError", "-cp", System.getProperty("java.class.path")));
    line.add(main.getName());
    line.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(line).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("PGPASSWORD", password);
    process = builder.start();
    answers = process.inputReader(UTF_8);
    questions = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /** Returns null if the process has died. */
  String ask(String question) throws IOException {
    questions.println(question);
    return answers.readLine();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  /** For each number n, waits until the gate filters, and prints how many of 1 to n it lacks. */
  public static void main(String[] arguments) throws Exception {
    PostgresFeed<Long> feed =
        PostgresFeed.builder(arguments[0], "admin", System.getenv("PGPASSWORD"))
            .alwaysFence()
            .int64("users", "id");
    try (Gate<Long> gate = Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).build()) {
      for (Scanner in = new Scanner(System.in, UTF_8); in.hasNextLong(); ) {
        long last = in.nextLong();
        while (!gate.awaitFilters(Fixture.PATIENCE) || !Fixture.skips(gate, -System.nanoTime())) {
          Thread.sleep(5);
        }
        long missing = 0;
        for (long id = 1; id <= last; id++) {
          missing += gate.mightContain(id) ? 0 : 1;
        }
        System.out.println(missing + " missing");
      }
    }
  }
}
