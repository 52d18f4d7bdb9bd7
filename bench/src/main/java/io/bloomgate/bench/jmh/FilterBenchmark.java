package io.bloomgate.bench.jmh;

import io.bloomgate.bench.contender.GuavaFilters;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.CountConverter;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.filter.BloomFilter;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** A probe for an absent key, hash included. Each fork prints its filter's size and real rate. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(FilterBenchmark.BATCH)
@Fork(2)
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class FilterBenchmark {
  static final int BATCH = 64;

  /** The keys of a filter, and batches of absent ones: enough to touch all of it. */
  @State(Scope.Thread)
  public static class Probes {
    @Param({"1M", "10M", "100M"})
    public String keys;

    @Param("0.01")
    public double rate;

    @Param("UNIFORM")
    public KeyShape shape;

    private Dataset data;
    private byte[][][] batches;
    private int next;

    @Setup
    public void generate() {
      data = new Dataset(shape, new CountConverter().convert(keys), Dataset.MIN_VALUE_BYTES, 1);
      int count = Math.max(data.size() / 10, Math.min(data.size(), 1_000_000));
      batches = new byte[Math.max(1, count / BATCH)][BATCH][];
      LookupStream absent = LookupStream.uniform(data, batches.length * BATCH, 1);
      for (int step = 0; step < absent.size(); step++) {
        batches[step / BATCH][step % BATCH] = absent.keys()[step];
      }
    }

    byte[][] next() {
      next = next + 1 == batches.length ? 0 : next + 1;
      return batches[next];
    }

    void checkAndDescribe(Predicate<byte[]> filter, long bytes) {
      if (!IntStream.range(0, Math.min(data.size(), 100_000))
          .mapToObj(data::key)
          .allMatch(filter)) {
        throw new BenchException("wrong answer: the filter lacks a key that was added");
      }
      long positives = Arrays.stream(batches).flatMap(Arrays::stream).filter(filter).count();
      System.out.printf(
          "(%s bits a key, %s false positives) ",
          Units.number(8.0 * (double) bytes / data.size()),
          Units.percent((double) positives / batches.length / BATCH));
      // Lays the keys out for good, before anything is timed.
      System.gc();
    }
  }

  /** Bloomgate's filter. */
  @State(Scope.Thread)
  public static class Ours {
    private final boolean[] results = new boolean[BATCH];
    private BloomFilter filter;

    @Setup
    public void build(Probes probes) {
      filter = of(probes.data, probes.rate);
      probes.checkAndDescribe(filter::mightContain, filter.sizeInBytes());
    }

    static BloomFilter of(Dataset data, double rate) {
      BloomFilter filter = BloomFilter.create(data.size(), rate);
      IntStream.range(0, data.size()).parallel().forEach(index -> filter.add(data.key(index)));
      return filter;
    }
  }

  /** Guava's filter, asked for the same rate. */
  @State(Scope.Thread)
  public static class Guava {
    private com.google.common.hash.BloomFilter<byte[]> filter;

    @Setup
    public void build(Probes probes) {
      filter = GuavaFilters.of(probes.data, probes.rate);
      probes.checkAndDescribe(filter::mightContain, filter.serializedSize());
    }
  }

  /** FastFilter's BlockedBloom, sized until it has the rate that Bloomgate's filter really has. */
  @State(Scope.Thread)
  public static class Blocked {
    private FastFilter filter;

    @Setup
    public void build(Probes probes) {
      Dataset sample = probes.data.resized(Math.min(probes.data.size(), 500_000));
      double bitsPerKey =
          FastFilter.bitsToMatch(Ours.of(sample, probes.rate)::mightContain, sample);
      filter = new FastFilter(probes.data, bitsPerKey);
      probes.checkAndDescribe(filter::mightContain, filter.sizeInBytes());
    }
  }

  @Benchmark
  public int bloomgate(Probes probes, Ours ours) {
    int positives = 0;
    for (byte[] key : probes.next()) {
      positives += ours.filter.mightContain(key) ? 1 : 0;
    }
    return positives;
  }

  @Benchmark
  public boolean[] bloomgateBatch(Probes probes, Ours ours) {
    ours.filter.mightContain(probes.next(), ours.results);
    return ours.results;
  }

  @Benchmark
  public int guava(Probes probes, Guava guava) {
    int positives = 0;
    for (byte[] key : probes.next()) {
      positives += guava.filter.mightContain(key) ? 1 : 0;
    }
    return positives;
  }

  @Benchmark
  public int fastFilter(Probes probes, Blocked blocked) {
    int positives = 0;
    for (byte[] key : probes.next()) {
      positives += blocked.filter.mightContain(key) ? 1 : 0;
    }
    return positives;
  }
}
