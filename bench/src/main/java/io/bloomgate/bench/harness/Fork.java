package io.bloomgate.bench.harness;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Another JVM, with this one's flags and classes, that holds one object and answers questions about
 * it. Nothing that ran elsewhere has shaped its compiled code or its heap.
 */
public final class Fork<S> implements AutoCloseable {
  /** Makes the object, in the other JVM. */
  @FunctionalInterface
  public interface Setup<S> extends Serializable {
    S create() throws Exception;
  }

  /** Runs in the other JVM. What it captures and what it returns must be serializable. */
  @FunctionalInterface
  public interface Question<S, R> extends Serializable {
    R answer(S state) throws Exception;
  }

  /** Sets answers apart from what the JVM itself prints, such as a warning or a log. */
  private static final String ANSWER = "bloomgate-answer:";

  private static final long INITIAL_HEAP_BYTES = 384L << 20;

  private record Failure(String cause) implements Serializable {}

  private final Process process;
  private final ObjectOutputStream questions;

  /** Waiting on a queue can be interrupted, unlike reading a pipe. Empty marks the end. */
  private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();

  private boolean answering;

  private Fork(Process process, Progress progress) throws IOException {
    this.process = process;
    this.questions = new ObjectOutputStream(process.getOutputStream());
    Thread reader = new Thread(() -> listen(progress), "bloomgate-bench-fork");
    reader.setDaemon(true);
    reader.start();
  }

  /** Starts a JVM whose temporary files go to the workspace, and waits for its setup. */
  public static <S> Fork<S> start(Workspace workspace, Progress progress, Setup<S> setup)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    // The first touch of each page of a new heap would slow whoever allocates, as no long run is.
    long heap = Math.min(INITIAL_HEAP_BYTES, Runtime.getRuntime().maxMemory() / 2) >> 20;
    command.addAll(List.of("-XX:+AlwaysPreTouch", "-Xms" + heap + "m", "-Xmn" + heap / 2 + "m"));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-Djava.io.tmpdir=" + workspace.newDirectory("fork"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Fork.class.getName()));
    Fork<S> fork =
        new Fork<>(new ProcessBuilder(command).redirectErrorStream(true).start(), progress);
    try {
      fork.exchange(setup);
      return fork;
    } catch (Exception e) {
      fork.close();
      throw e;
    }
  }

  /** Returns the answer, or throws what the question threw as a {@link BenchException}. */
  @SuppressWarnings("unchecked") // The other JVM runs this very question.
  public <R> R ask(Question<S, R> question) throws Exception {
    return (R) exchange(question);
  }

  private Object exchange(Serializable request) throws Exception {
    answering = true;
    try {
      questions.writeObject(request);
      questions.reset();
      questions.flush();
    } catch (IOException e) {
      throw process.waitFor(1, TimeUnit.SECONDS) ? ended() : e;
    }
    Optional<String> line = answers.take();
    answering = false;
    if (line.isEmpty()) {
      throw ended();
    }
    Object answer =
        new ObjectInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(line.get())))
            .readObject();
    if (answer instanceof Failure failure) {
      throw new BenchException("%s", failure.cause());
    }
    return answer;
  }

  private BenchException ended() throws InterruptedException {
    return new BenchException("a measuring JVM ended early, with exit code %d", process.waitFor());
  }

  private void listen(Progress progress) {
    try (BufferedReader output = process.inputReader()) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(ANSWER)) {
          answers.add(Optional.of(line.substring(ANSWER.length())));
        } else if (!line.isEmpty()) {
          progress.note(line);
        }
      }
    } catch (IOException killed) {
      // To whoever waits, a broken pipe and the end of the output are the same.
    } finally {
      answers.add(Optional.empty());
    }
  }

  /** Lets an idle JVM exit, so that a profiler can write its file, and kills a busy one. */
  @Override
  public void close() {
    try {
      questions.close();
      process.waitFor(answering ? 0 : 1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException alreadyGone) {
      // Nothing is left to wait for.
    }
    process.destroyForcibly().onExit().join();
  }

  /** The other JVM, which serves until its input ends or its parent dies. */
  @SuppressWarnings("unchecked") // The parent's type parameter vouches for each question.
  public static void main(String[] args) throws IOException {
    ProcessHandle.current().parent().ifPresent(Fork::haltWith);
    try (ObjectInputStream in = new ObjectInputStream(System.in)) {
      Object state = ((Setup<?>) in.readObject()).create();
      reply(true);
      while (true) {
        reply(((Question<Object, ?>) in.readObject()).answer(state));
      }
    } catch (Exception | OutOfMemoryError e) {
      reply(new Failure(BenchException.describe(e)));
    }
    System.exit(0);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to read it.
  private static void haltWith(ProcessHandle parent) {
    parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
  }

  private static void reply(Object answer) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(answer);
    }
    System.out.println("\n" + ANSWER + Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }
}
