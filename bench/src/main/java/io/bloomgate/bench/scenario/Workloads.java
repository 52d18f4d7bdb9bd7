package io.bloomgate.bench.scenario;

import com.google.common.util.concurrent.Uninterruptibles;
import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.Scenario.Mode;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;

/** Whole workloads, each of which mixes calls as an application would. */
public final class Workloads {
  private static final int PUTS_A_SECOND = 50_000;

  private Workloads() {}

  public static Scenario deduplication(Dataset data) {
    return new Scenario(
            "dedup",
            "putIfAbsent, 90% new",
            Mode.STATEFUL,
            engine ->
                Writes.each(engine, data, Writes.Call.PUT_IF_ABSENT, Writes.mostlyFresh(data)))
        .onFullCache(data);
  }

  public static Scenario churn(Dataset data) {
    return new Scenario(
            "churn",
            "40% delete, 40% put, 20% get",
            Mode.LONG_RUN,
            engine -> new Work(new Churn(engine, data)))
        .onFullCache(data);
  }

  /** {@code contains} of each word, shuffled since a text is not sorted as a word list is. */
  public static Scenario spellCheck(Dataset dictionary, List<byte[]> words) {
    IntUnaryOperator order = KeyOrder.RANDOM.over(words.size(), dictionary.seed());
    LookupStream text =
        LookupStream.of(
            dictionary, IntStream.range(0, words.size()).map(order).mapToObj(words::get).toList());
    String detail =
        "%s words among %s, %s absent"
            .formatted(
                Units.count(text.size()),
                Units.count(dictionary.size()),
                Units.percent(text.absentShare()));
    return new Scenario(
            "spell",
            detail,
            Mode.REPEATING,
            engine -> Reads.repeating(engine, LookupLoop.Call.CONTAINS, Codec.utf8(), text))
        .onFullCache(dictionary);
  }

  /** Times the gets of {@code get-mix}, while another thread puts new keys at a fixed rate. */
  public static Scenario readsWhileWriting(Dataset data) {
    String detail = "get, 90% absent, beside " + Units.count(PUTS_A_SECOND) + " puts/s";
    return new Scenario(
            "reads-while-writing", detail, Mode.SERIAL, engine -> besideWriter(engine, data))
        .onFullCache(data);
  }

  private static Work besideWriter(Engine engine, Dataset data) throws Exception {
    Work reads = Reads.mixed(engine, data);
    // The keys of lap 0 are those that the reader expects to be absent.
    Supplier<Writes.Put> puts = Writes.fresh(data, 1);
    Client<byte[]> writer = engine.client(Codec.bytes(), data.valueBytes());
    return new Work(
        operations -> {
          Work.Step read = reads.prepare(operations);
          return () -> {
            AtomicBoolean done = new AtomicBoolean();
            long start = System.nanoTime();
            Future<Long> writing =
                ForkJoinPool.commonPool().submit(() -> write(writer, puts, start, done));
            try {
              read.run();
            } finally {
              done.set(true);
              Uninterruptibles.getUninterruptibly(writing);
            }
          };
        });
  }

  /** Spins between puts, since a sleep lasts longer than the gap. Returns their number. */
  private static long write(
      Client<byte[]> client, Supplier<Writes.Put> puts, long start, AtomicBoolean done)
      throws RocksDBException {
    long gap = TimeUnit.SECONDS.toNanos(1) / PUTS_A_SECOND;
    long written = 0;
    while (!done.get()) {
      if (System.nanoTime() - start >= written * gap) {
        Writes.Put put = puts.get();
        client.put(put.key(), put.value());
        written++;
      } else {
        Thread.onSpinWait();
      }
    }
    return written;
  }
}
