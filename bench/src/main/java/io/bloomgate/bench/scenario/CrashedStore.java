package io.bloomgate.bench.scenario;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.harness.ProcessIo;
import io.bloomgate.store.KeyValueStore;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/** The child of {@link Crashes}. It opens a store, does one job, and never closes the store. */
final class CrashedStore {
  /** Starts each line of numbers for the parent. */
  static final String REPORT = "report ";

  /** The name of the threads on which RocksDB compacts. */
  private static final String COMPACTION_THREADS = "rocksdb:low";

  private static final int WRITES_PER_REPORT = 1000;
  private static final int CHECKED_WRITES = 200_000;

  /**
   * What a child does. Writes are numbered. The first {@code distinct} have a new key each, in
   * random order, and the later ones draw their keys from all of {@code keys}.
   *
   * @param scratch where a reading child can make another store
   * @param pauseAt the write before which to do nothing for {@code pauseSeconds}
   * @param to the write to stop at; or -1 to measure the open, and check the writes before {@code
   *     from}
   */
  record Job(
      String directory,
      String scratch,
      EngineOptions options,
      Dataset keys,
      int distinct,
      int from,
      int pauseAt,
      int pauseSeconds,
      int to)
      implements Serializable {}

  private final Job job;
  private final IntUnaryOperator order;

  private CrashedStore(Job job) {
    this.job = job;
    this.order = KeyOrder.RANDOM.over(job.keys.size(), job.keys.seed());
  }

  @SuppressWarnings("BanSerializableRead") // From the parent.
  public static void main(String[] arguments) throws Exception {
    CrashedStore child = new CrashedStore((Job) new ObjectInputStream(System.in).readObject());
    if (child.job.to < 0) {
      child.measureOpen();
    } else {
      child.write();
    }
    // The parent kills this process. If the parent dies first, the input ends.
    while (System.in.read() >= 0) {}
    Runtime.getRuntime().halt(1);
  }

  private KeyValueStore<byte[], byte[]> open(String directory) {
    return new GateEngine(Path.of(directory), job.options).store();
  }

  private byte[] key(int write) {
    int step = write < job.distinct ? write : new SplittableRandom(write).nextInt(job.keys.size());
    return job.keys.key(order.applyAsInt(step));
  }

  /** Reports how many writes are done, now and then. Values are random, and so do not compress. */
  private void write() throws InterruptedException {
    KeyValueStore<byte[], byte[]> store = open(job.directory);
    SplittableRandom random = new SplittableRandom(job.from);
    byte[] value = new byte[job.keys.valueBytes()];
    for (int write = job.from; write < job.to; write++) {
      if (write == job.from || write % WRITES_PER_REPORT == 0) {
        report(write);
      }
      for (int second = 0; write == job.pauseAt && second < job.pauseSeconds; second++) {
        Thread.sleep(1000);
        report(write);
      }
      random.nextBytes(value);
      store.put(key(write), value);
    }
    report(job.to);
  }

  /**
   * Reports the nanoseconds and the bytes read until every segment filters, those of the bytes that
   * compactions have read, and the bytes until no upkeep is due either.
   */
  private void measureOpen() throws IOException, InterruptedException {
    // Loading the classes and the native library reads files too.
    for (int i = 0; i < 2; i++) {
      try (GateEngine other = new GateEngine(Path.of(job.scratch), job.options)) {
        other.awaitFilters();
      }
    }
    ProcessIo io =
        new ProcessIo(ProcessHandle.current().pid(), ProcessIo.Direction.READ, COMPACTION_THREADS);
    long compactedBefore = io.ofNamedThreads();
    long before = io.total();
    long start = System.nanoTime();
    KeyValueStore<byte[], byte[]> store = open(job.directory);
    for (GateStats stats = store.stats();
        stats.filteredSegments() < stats.segments();
        stats = store.stats()) {
      Thread.sleep(1);
    }
    long nanos = System.nanoTime() - start;
    long compacted = io.ofNamedThreads() - compactedBefore;
    long filtered = io.total() - before;
    store.awaitFilters();
    long settled = io.total() - before;
    for (int write = 0; write < job.from; write += job.from - write > CHECKED_WRITES ? 101 : 1) {
      Answers.require(store.contains(key(write)), "a key from before the crash is missing");
    }
    report(nanos, filtered, compacted, settled);
  }

  private static void report(long... numbers) {
    StringBuilder line = new StringBuilder(REPORT);
    for (long number : numbers) {
      line.append(number).append(' ');
    }
    System.out.println(line);
  }
}
