package io.bloomgate.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.ForkedRunner;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.ProcessIo;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.scenario.CrashedStore.Job;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;

/**
 * What a store reads after it was killed, and what it wrote to keep that small. The store lives in
 * child JVMs, each of which is killed. All bytes are counted by the operating system.
 */
public final class Crashes {
  /** The name of the threads on which stores save their filters. */
  private static final String SAVING_THREADS = "bloomgate-save";

  private final Harness harness;
  private final EngineOptions options;
  private final int loaded;
  private final int distinct;
  private final Dataset keys;
  private final Path directory;
  private final Path scratch;
  private final TextTable table = new TextTable();

  /** The writes that children have reported as done. */
  private int writes;

  private long saved;
  private long written;

  public Crashes(Harness harness, Dataset data, EngineOptions options) throws IOException {
    this.harness = harness;
    this.options = options;
    this.loaded = data.size();
    this.distinct = loaded + loaded / 100;
    // So at first one in five steady writes has a new key, and the store keeps about its size.
    this.keys = data.resized(loaded + loaded / 4);
    harness.workspace().requireSpace(3L * loaded * data.entryBytes());
    this.directory = harness.workspace().newDirectory("crash");
    this.scratch = harness.workspace().newDirectory("scratch");
  }

  /** Loads the store and kills it after a pause, and then {@code kills} times as it writes. */
  public void measure(int pauseSeconds, int kills) throws Exception {
    if (!ProcessIo.isAvailable()) {
      throw new BenchException("this needs /proc/self/io, which only Linux has");
    }
    writeAndKill("loading", distinct, job(pauseSeconds, distinct));
    reopen("after a pause and 1% more keys");
    Random random = new Random(keys.seed());
    for (int kill = 1; kill <= kills; kill++) {
      int killAt = writes + loaded / 10 + random.nextInt(loaded / 5);
      writeAndKill("writing", killAt, job(0, Integer.MAX_VALUE));
      reopen("in steady writing, " + kill);
    }
    harness.println(table);
    harness.println(
        new TextTable()
            .row()
            .bytes("written by saving", saved)
            .bytes("by RocksDB", written - saved)
            .percent("share", (double) saved / (written - saved)));
  }

  private Job job(int pauseSeconds, int to) {
    return new Job(
        directory.toString(),
        scratch.toString(),
        options,
        keys,
        distinct,
        writes,
        loaded,
        pauseSeconds,
        to);
  }

  private void writeAndKill(String stage, int killAt, Job job) throws Exception {
    harness
        .progress()
        .during(
            stage,
            () -> {
              try (Child child = new Child(job)) {
                ProcessIo io =
                    new ProcessIo(child.process.pid(), ProcessIo.Direction.WRITTEN, SAVING_THREADS);
                child.nextReport();
                long before = io.total();
                long bySaving = 0;
                while (writes < killAt) {
                  writes = (int) child.nextReport()[0];
                  bySaving = io.ofNamedThreads();
                }
                saved += bySaving;
                written += io.total() - before;
                return writes;
              }
            });
  }

  private void reopen(String label) throws Exception {
    long stored;
    try (Stream<Path> files = Files.list(directory)) {
      stored =
          files
              .filter(file -> file.toString().endsWith(".sst"))
              .mapToLong(file -> file.toFile().length())
              .sum();
    }
    // Overwritten values and unfinished compactions add to the tables. So that they do not flatter
    // the shares, those are of the data that was loaded.
    double size = (double) Math.min(stored, (long) keys.entryBytes() * loaded);
    try (Child child = new Child(job(0, -1))) {
      long[] report = harness.progress().during("reopening", child::nextReport);
      table.row().label("killed", label).bytes("tables", stored);
      table.time("filtered\nafter", (double) report[0]).bytes("read until\nthen", report[1]);
      table.percent("share of\nthe data", report[1] / size);
      table.percent("without\ncompactions", (report[1] - report[2]) / size);
      table.percent("until upkeep\nis done", report[3] / size);
    }
  }

  /** A JVM that does a job. Closing kills it. */
  private final class Child implements AutoCloseable {
    final Process process;
    private final BufferedReader output;

    Child(Job job) throws IOException {
      process = ForkedRunner.startJvm(CrashedStore.class, harness.workspace().newDirectory("jvm"));
      output = process.inputReader(UTF_8);
      ObjectOutputStream input = new ObjectOutputStream(process.getOutputStream());
      input.writeObject(job);
      input.flush();
    }

    long[] nextReport() throws IOException {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        BenchException.throwIfInterrupted();
        if (line.startsWith(CrashedStore.REPORT)) {
          return Arrays.stream(line.substring(CrashedStore.REPORT.length()).split(" "))
              .mapToLong(Long::parseLong)
              .toArray();
        }
        harness.progress().note(line);
      }
      throw new BenchException("the store's JVM has ended by itself");
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }
}
