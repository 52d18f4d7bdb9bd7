package io.bloomgate.bench.jmh;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.TreeLayout;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.CountConverter;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.scenario.LookupLoop;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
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
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.ThreadParams;
import org.rocksdb.RocksDBException;

/** Gets and puts on a loaded database, each contender in JVMs of its own. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(StoreBenchmark.BATCH)
@Fork(2)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class StoreBenchmark {
  static final int BATCH = 64;
  private static final int VALUE_BYTES = 100;
  private static final int MAX_BATCHES = 1 << 14;

  @Param({"BLOOM", "BLOOMGATE"})
  public EngineKind contender;

  @Param("10M")
  public String keys;

  @Param("UNIFORM")
  public KeyShape shape;

  @Param("LEVELED")
  public TreeLayout tree;

  private Harness harness;
  private Engine engine;
  private int batches;
  private byte[][] newKeys;
  private LookupLoop<byte[]> absent;
  private LookupLoop<byte[]> present;
  private byte[][] values;

  /** One thread's place in the keys. Threads start far apart. */
  @State(Scope.Thread)
  public static class Place {
    private int batches;
    private int batch;
    private Client<byte[]> client;

    @Setup
    public void start(StoreBenchmark benchmark, ThreadParams thread) {
      client = benchmark.engine.client(Codec.bytes(), VALUE_BYTES);
      batches = benchmark.batches;
      batch = batches * thread.getThreadIndex() / thread.getThreadCount();
    }

    int next() {
      batch = batch + 1 == batches ? 0 : batch + 1;
      return batch * BATCH;
    }
  }

  @Setup
  public void open() throws Exception {
    Dataset data = new Dataset(shape, new CountConverter().convert(keys), VALUE_BYTES, 1);
    harness = Harness.standard();
    LoadedData loaded = new LoadedData(data, tree, EngineOptions.UNCACHED, harness);
    engine =
        loaded.opener(contender).open(harness.workspace().newDirectory("jmh"), loaded.options());
    batches = Math.min(MAX_BATCHES, data.size() / BATCH + 1);
    LookupStream unknown = LookupStream.uniform(data, batches * BATCH, 1);
    newKeys = unknown.keys();
    absent = new LookupLoop<>(unknown, Codec.bytes());
    present = new LookupLoop<>(LookupStream.uniform(data, batches * BATCH, 0), Codec.bytes());
    values = new byte[BATCH][];
    Arrays.setAll(values, data::value);
    // Lays the keys out for good, before anything is timed.
    System.gc();
  }

  @TearDown
  public void close() throws IOException {
    engine.close();
    harness.close();
  }

  @Benchmark
  public void absentGet(Place place) throws RocksDBException {
    int from = place.next();
    absent.get(place.client, from, from + BATCH);
  }

  @Benchmark
  public void presentGet(Place place) throws RocksDBException {
    int from = place.next();
    present.get(place.client, from, from + BATCH);
  }

  /** Puts up to a million new keys, and then the same ones again. */
  @Benchmark
  public void put(Place place) throws RocksDBException {
    int from = place.next();
    for (int i = 0; i < BATCH; i++) {
      place.client.put(newKeys[from + i], values[i]);
    }
  }
}
