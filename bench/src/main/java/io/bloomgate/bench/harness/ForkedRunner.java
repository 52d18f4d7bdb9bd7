package io.bloomgate.bench.harness;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Runs a contender's turns in another JVM, which has this one's flags and classes. The contender
 * and then each request go to its standard input, and each answer comes back as one line of its
 * output.
 */
public final class ForkedRunner implements Runner {

  /** Sets answers apart from what the JVM itself prints, such as a warning or a log. */
  private static final String ANSWER = "bloomgate-answer:";

  private static final long INITIAL_HEAP_BYTES = 384L << 20;

  private record Failure(String cause) implements Serializable {}

  private final String label;
  private final Process process;
  private final ObjectOutputStream requests;

  /** Waiting on a queue can be interrupted, unlike reading a pipe. An empty line marks the end. */
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  private boolean busy;

  ForkedRunner(String label, Contender contender, Path scratch, Progress progress)
      throws IOException {
    this.label = label;
    process = startJvm(getClass(), scratch);
    Thread reader = new Thread(() -> listen(progress), "bloomgate-bench-fork");
    reader.setDaemon(true);
    reader.start();
    requests = new ObjectOutputStream(process.getOutputStream());
    send(contender);
  }

  /** Starts a JVM like this one, whose errors join its output. */
  public static Process startJvm(Class<?> main, Path scratch) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    // The first touch of each page of a new heap would slow whoever allocates, as no long run is.
    long heap = Math.min(INITIAL_HEAP_BYTES, Runtime.getRuntime().maxMemory() / 2) >> 20;
    command.addAll(List.of("-XX:+AlwaysPreTouch", "-Xms" + heap + "m", "-Xmn" + heap / 2 + "m"));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-Djava.io.tmpdir=" + scratch);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  @Override
  public void awaitStart() throws Exception {
    receive();
  }

  @Override
  public Turn run(Request request) throws Exception {
    send(request);
    return (Turn) receive();
  }

  private void send(Serializable request) throws IOException {
    busy = true;
    try {
      requests.writeObject(request);
      requests.reset();
      requests.flush();
    } catch (ObjectStreamException notSerializable) {
      process.destroyForcibly();
      throw notSerializable;
    } catch (IOException brokenPipe) {
      // The other JVM has ended, and receive() says why.
    }
  }

  private Object receive() throws Exception {
    String line = answers.take();
    busy = false;
    if (line.isEmpty()) {
      throw new BenchException(
          "the JVM of %s ended early, with exit code %d", label, process.waitFor());
    }
    Object answer = fromBytes(Base64.getDecoder().decode(line));
    if (answer instanceof Failure failure) {
      throw new BenchException("%s", failure.cause());
    }
    return answer;
  }

  private void listen(Progress progress) {
    try (BufferedReader output = process.inputReader()) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(ANSWER)) {
          answers.add(line.substring(ANSWER.length()));
        } else if (!line.isEmpty()) {
          progress.note(line);
        }
      }
    } catch (IOException killed) {
      // To whoever waits, a broken pipe and the end of the output are the same.
    } finally {
      answers.add("");
    }
  }

  /** Lets an idle JVM exit, so that a profiler can write its file, and kills a busy one. */
  @Override
  public void close() {
    try {
      requests.close();
      process.waitFor(busy ? 0 : 1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException alreadyGone) {
      // Nothing is left to wait for.
    }
    process.destroyForcibly().onExit().join();
  }

  /** The other JVM, which serves until its input ends or its parent dies. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to read it.
  public static void main(String[] args) throws IOException {
    Runnable halt = () -> Runtime.getRuntime().halt(1);
    ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(halt));
    try (ObjectInputStream in = new ObjectInputStream(System.in)) {
      Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
      Runner runner = new LocalRunner(((Contender) in.readObject()).start(scratch));
      try {
        reply("started");
        while (true) {
          reply(runner.run((Request) in.readObject()));
        }
      } catch (EOFException caseIsOver) {
        runner.close();
      }
    } catch (Exception | Error e) {
      reply(new Failure(BenchException.describe(e)));
    }
    System.exit(0);
  }

  private static void reply(Serializable answer) throws IOException {
    System.out.println("\n" + ANSWER + Base64.getEncoder().encodeToString(toBytes(answer)));
  }

  /** Returns the copy that another JVM would get, which shares nothing with other contenders. */
  static Contender asReceived(Contender contender) throws IOException, ClassNotFoundException {
    return (Contender) fromBytes(toBytes(contender));
  }

  private static byte[] toBytes(Serializable object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  private static Object fromBytes(byte[] bytes) throws IOException, ClassNotFoundException {
    return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }
}
