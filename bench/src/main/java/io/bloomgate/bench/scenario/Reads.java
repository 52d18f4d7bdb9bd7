package io.bloomgate.bench.scenario;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.LookupLoop.Call;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.HdrHistogram.SingleWriterRecorder;

/** The work of the calls that only read. */
public final class Reads {

  /** Under Zipf's law, enough to fill the peer's block cache many times over. */
  static final int CACHE_FILL = 1_000_000;

  /** Which stored keys are read. Popular keys are scattered over the whole range. */
  public enum Popularity {
    /** 10,000 keys, whose blocks fit in the peer's cache too. */
    HOT,
    /** Zipf's law with exponent 0.99, as in YCSB. */
    ZIPFIAN,
    UNIFORM;

    @Override
    public String toString() {
      return Printable.name(this);
    }
  }

  private Reads() {}

  /** Each step goes on where the last one stopped, so none is timed on keys that were just seen. */
  static <K> Work repeating(Engine engine, Call call, Codec<K> codec, LookupStream lookups) {
    LookupLoop<K> loop = new LookupLoop<>(lookups, codec);
    int valueBytes = lookups.valueBytes();
    AtomicLong used = new AtomicLong();
    return new Work(
            operations -> {
              Client<K> client = engine.client(codec, valueBytes);
              int count = operations * keysEach(call);
              long first = used.getAndAdd(count);
              return () -> loop.run(call, client, first, count);
            })
        .maxStep(65_536 / keysEach(call));
  }

  /** Makes new lookups for each step, so that no cache can learn the stream. */
  static <K> Work endless(
      Engine engine, Call call, Codec<K> codec, IntFunction<LookupStream> source) {
    return new Work(
            operations -> {
              LookupStream lookups = source.apply(operations * keysEach(call));
              LookupLoop<K> loop = new LookupLoop<>(lookups, codec);
              Client<K> client = engine.client(codec, lookups.valueBytes());
              return () -> loop.run(call, client, 0, lookups.size());
            })
        .maxStep(8_192 / keysEach(call));
  }

  private static int keysEach(Call call) {
    return call == Call.GET_ALL ? LookupLoop.GET_ALL_KEYS : 1;
  }

  /** Gets of which 90% are absent, and the others follow Zipf's law. */
  static Work mixed(Engine engine, Dataset data) throws Exception {
    IntSupplier popular = Draws.zipfian(data.size(), data.seed());
    fillCaches(gets(engine, data, 0, popular), data, CACHE_FILL);
    return gets(engine, data, 0.9, popular);
  }

  /** Gets of which half are absent, and the others are spread evenly. */
  static Work half(Engine engine, Dataset data) {
    return gets(engine, data, 0.5, Draws.shuffled(data.size(), data.seed()));
  }

  static Work floors(Engine engine, Dataset data) {
    IntSupplier indexes = Draws.shuffled(data.size(), data.seed());
    return endless(
        engine, Call.FLOOR, Codec.bytes(), count -> LookupStream.floors(data, count, indexes));
  }

  /** Gets of stored keys. A turn's details are the share that Bloomgate's value cache answered. */
  public static Scenario cached(Dataset data, Popularity popularity) {
    return new Scenario(
        popularity + " reads",
        "get",
        Scenario.Mode.STATEFUL,
        engine -> {
          boolean zipfian = popularity == Popularity.ZIPFIAN;
          int among = popularity == Popularity.HOT ? 10_000 : data.size();
          Work work =
              gets(
                  engine,
                  data,
                  0,
                  zipfian
                      ? Draws.zipfian(among, data.seed())
                      : Draws.among(among, data.size(), data.seed()));
          // Only under Zipf's law does a cache go on improving long after it is full.
          fillCaches(work, data, zipfian ? 2 * CACHE_FILL : CACHE_FILL / 2);
          if (!(engine instanceof GateEngine gate)) {
            return work.afterTurn(() -> Double.NaN);
          }
          AtomicReference<GateStats> last = new AtomicReference<>(gate.store().stats());
          return work.afterTurn(
              () -> {
                GateStats now = gate.store().stats();
                GateStats turn = now.minus(requireNonNull(last.getAndSet(now)));
                return (double) turn.cacheHits() / (double) turn.lookups();
              });
        });
  }

  /**
   * Reads scattered keys until the block cache takes no more, whatever the size of a block. Until
   * it is full, each read takes new memory from the system, which would make the peer look slower
   * than it is.
   */
  static void fillBlockCache(Engine engine, Dataset data) throws Exception {
    Work reads = gets(engine, data, 0, Draws.among(data.size(), data.size(), data.seed() + 1));
    long capacity = engine.property("rocksdb.block-cache-capacity");
    long used = 0;
    long before;
    do {
      before = used;
      fillCaches(reads, data, 100_000);
      used = engine.property("rocksdb.block-cache-usage");
    } while (used < 0.95 * capacity && used - before > 0.01 * capacity);
  }

  private static Work gets(Engine engine, Dataset data, double absentShare, IntSupplier stored) {
    return endless(
        engine, Call.GET, Codec.bytes(), LookupStream.endless(data, absentShare, stored));
  }

  /** Runs {@code count} reads, or fewer on a store so small that they would add nothing. */
  static void fillCaches(Work reads, Dataset data, int count) throws Exception {
    for (int done = 0; done < Math.min(count, 10L * data.size()); done += 1_000) {
      reads.prepare(1_000).run();
    }
  }

  /** Gets that are timed one by one. A turn's details are a histogram of their nanoseconds. */
  public static Scenario latencies(LookupSource source, double absentShare) {
    Scenario.Script script =
        engine -> latencies(engine, source.make(absentShare, Integer.MAX_VALUE));
    return new Scenario("latencies", "get", Scenario.Mode.REPEATING, script);
  }

  private static Work latencies(Engine engine, LookupStream lookups) {
    LookupLoop<byte[]> loop = new LookupLoop<>(lookups, Codec.bytes());
    Client<byte[]> client = engine.client(Codec.bytes(), lookups.valueBytes());
    SingleWriterRecorder recorder = new SingleWriterRecorder(3);
    AtomicLong used = new AtomicLong();
    Work.Source steps =
        count ->
            () -> {
              for (long i = used.getAndAdd(count); i < used.get(); i++) {
                recorder.recordValue(loop.latency(client, (int) (i % lookups.size())));
              }
            };
    return new Work(steps).afterTurn(() -> recorder.getIntervalHistogram().copy());
  }

  /** Scans of {@code length} entries, or of all if there are fewer, from random starts. */
  static Work scan(Engine engine, Dataset data, boolean ascending, int length) {
    int limit = Math.min(length, data.size());
    int step = ascending ? 1 : -1;
    IntSupplier lowest = Draws.shuffled(data.size() - limit + 1, data.seed());
    IntSupplier starts = () -> lowest.getAsInt() + (ascending ? 0 : limit - 1);
    return new Work(
        operations -> {
          Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
          int[] firsts = IntStream.generate(starts).limit(operations).toArray();
          List<byte[]> keys = Arrays.stream(firsts).mapToObj(data::key).toList();
          return () -> {
            for (int i = 0; i < operations; i++) {
              int first = firsts[i];
              int[] read = {0};
              client.scan(
                  keys.get(i),
                  ascending,
                  limit,
                  value -> Answers.requireEntry(data, first + step * read[0]++, value));
              Answers.require(read[0] == limit, "a scan ended early");
            }
          };
        });
  }
}
