package io.bloomgate.kafka;

import static io.bloomgate.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.kafka.support.LocalBroker;
import io.bloomgate.kafka.support.Sender;
import io.bloomgate.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker and two {@link Worker} processes, of which one is killed. */
class FailoverTest {
  private static final int PARTITIONS = 2;

  /** The records span some minutes, so time segments expire in every phase. */
  private static final int MILLIS_A_RECORD = 16;

  private static final List<String> OUTPUTS =
      Worker.APPLICATIONS.stream()
          .flatMap(name -> Worker.STORES.stream().map(store -> name + "-" + store))
          .toList();

  @TempDir Path directory;

  private final Random random = new Random(7);
  private final List<ChildJvm> workers = new ArrayList<>();
  private final List<Output> outputs = new ArrayList<>();
  private final Map<String, String> firstValues = new HashMap<>();
  private final Map<String, Long> lastPassed = new HashMap<>();
  private final List<Map.Entry<String, String>> firstInWindow = new ArrayList<>();
  private final long start = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
  private int sent;
  private LocalBroker broker;

  @BeforeEach
  void startBroker() throws Exception {
    broker = new LocalBroker(directory.resolve("broker"));
    broker.createTopics(PARTITIONS, Worker.INPUT);
    broker.createTopics(PARTITIONS, OUTPUTS.toArray(String[]::new));
  }

  @AfterEach
  void stopAll() {
    workers.forEach(ChildJvm::close);
    outputs.forEach(output -> output.consumer.close());
    broker.close();
  }

  @Test
  void committedOutputHasNoDuplicateAndNoLoss() throws Exception {
    List<Output> committed = read("read_committed");
    List<Output> written = read("read_uncommitted");
    ChildJvm victim = start("victim");
    start("survivor");
    awaitFile("victim", Worker.READY);
    awaitFile("survivor", Worker.READY);
    send(12_000, false);
    expectAll(committed);
    awaitFile("victim", Worker.SKIPPING);

    // The victim dies with output and store writes that will be aborted, and input still waiting.
    Files.createFile(directory.resolve("victim").resolve(Worker.HANG));
    send(6_000, true);
    for (Output output : written) {
      await("the open transaction", () -> output.count(Worker.HANG) >= PARTITIONS);
    }
    victim.close();
    send(6_000, false);
    expectAll(committed);
    awaitFile("survivor", Worker.SKIPPING);

    // It returns to files that are stale or must be wiped, and gets a task back.
    for (String file : List.of(Worker.HANG, Worker.READY, Worker.SKIPPING)) {
      Files.delete(directory.resolve("victim").resolve(file));
    }
    start("victim");
    awaitFile("victim", Worker.READY);
    send(12_000, false);
    expectAll(committed);
    awaitFile("victim", Worker.SKIPPING);

    for (Output output : written) {
      await("the aborted records", () -> output.count(Worker.HANG) > PARTITIONS);
    }
  }

  /**
   * Sends keys of which about half have been sent before, each with its position as its value. Each
   * partition ends with a new key, so once the output is complete no repeat is still to come.
   */
  private void send(int records, boolean hang) {
    try (Sender sender = broker.sender()) {
      for (int i = 0; i < records; i++) {
        int key = random.nextBoolean() ? sent : random.nextInt(sent + 1);
        send(sender, key % PARTITIONS, "key-" + key, "value-" + sent++);
        if (hang && i == records / 2) {
          sendToEach(sender, Worker.HANG);
        }
      }
      sendToEach(sender, "last");
    }
  }

  private void sendToEach(Sender sender, String value) {
    for (int partition = 0; partition < PARTITIONS; partition++) {
      send(sender, partition, value + "-" + sent + "-" + partition, value);
    }
  }

  private void send(Sender sender, int partition, String key, String value) {
    firstValues.putIfAbsent(key, value);
    long time = start + (long) sent * MILLIS_A_RECORD;
    if (time - lastPassed.getOrDefault(key, 0L) >= Worker.WINDOW.toMillis()) {
      lastPassed.put(key, time);
      firstInWindow.add(Map.entry(key, value));
    }
    sender.send(new ProducerRecord<>(Worker.INPUT, partition, time, key, value));
  }

  private void expectAll(List<Output> committed) {
    for (Output output : committed) {
      Collection<Map.Entry<String, String>> expected =
          output.topic.endsWith("windows") ? firstInWindow : firstValues.entrySet();
      await("the output", () -> output.poll().size() >= expected.size());
      assertThat(sorted(output.records)).as(output.topic).isEqualTo(sorted(expected));
    }
  }

  private static List<String> sorted(Collection<Map.Entry<String, String>> records) {
    return records.stream().map(Object::toString).sorted().toList();
  }

  private ChildJvm start(String name) throws IOException {
    Path home = Files.createDirectories(directory.resolve(name));
    List<String> options = List.of("-Xmx256m", "-Djava.io.tmpdir=" + home);
    ChildJvm worker = ChildJvm.start(options, Worker.class, broker.address(), home);
    workers.add(worker);
    return worker;
  }

  private void awaitFile(String worker, String file) {
    await(worker + " to be " + file, () -> Files.exists(directory.resolve(worker).resolve(file)));
  }

  private List<Output> read(String isolationLevel) {
    List<Output> opened =
        OUTPUTS.stream()
            .map(
                topic ->
                    new Output(topic, broker.consumer(topic, isolationLevel), new ArrayList<>()))
            .toList();
    outputs.addAll(opened);
    return opened;
  }

  private record Output(
      String topic, Consumer<String, String> consumer, List<Map.Entry<String, String>> records) {
    List<Map.Entry<String, String>> poll() {
      var polled = consumer.poll(Duration.ofMillis(5));
      for (; !polled.isEmpty(); polled = consumer.poll(Duration.ofMillis(5))) {
        polled.forEach(record -> records.add(Map.entry(record.key(), record.value())));
      }
      return records;
    }

    long count(String value) {
      return poll().stream().filter(record -> record.getValue().equals(value)).count();
    }
  }
}
