package io.bloomgate.bench.jmh;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Database;
import io.bloomgate.bench.contender.Layout;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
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
  private static final int MAX_BATCHES = 1 << 14;

  @Param({"BLOOM", "BLOOMGATE"})
  public Contender contender;

  @Param("10M")
  public String keys;

  @Param("UNIFORM")
  public KeyShape shape;

  @Param("LEVELED")
  public Layout tree;

  private Workspace workspace;
  private Database db;
  private int batches;
  private Lookups absent;
  private Lookups present;
  private byte[][] values;

  /** One thread's place in the keys. Threads start far apart. */
  @State(Scope.Thread)
  public static class Place {
    private int batches;
    private int batch;

    @Setup
    public void start(StoreBenchmark benchmark, ThreadParams thread) {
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
    Dataset data = new Dataset(shape, new Count().convert(keys), 100, 1);
    workspace = Workspace.in(Path.of(System.getProperty("java.io.tmpdir")));
    Progress silent = new Progress(new PrintWriter(Writer.nullWriter()));
    db =
        new Testbed(data, tree, Settings.UNCACHED, workspace, silent)
            .open(contender, Settings.UNCACHED);
    batches = Math.min(MAX_BATCHES, data.size() / BATCH + 1);
    absent = Lookups.uniform(data, batches * BATCH, 1);
    present = Lookups.uniform(data, batches * BATCH, 0);
    values = new byte[BATCH][];
    Arrays.setAll(values, data::value);
    // Lays the keys out for good, before anything is timed.
    System.gc();
  }

  @TearDown
  public void close() throws IOException {
    db.close();
    workspace.close();
  }

  @Benchmark
  public void absentGet(Place place) throws RocksDBException {
    int from = place.next();
    db.lookUp(absent, from, from + BATCH);
  }

  @Benchmark
  public void presentGet(Place place) throws RocksDBException {
    int from = place.next();
    db.lookUp(present, from, from + BATCH);
  }

  /** Puts up to a million new keys, and then the same ones again. */
  @Benchmark
  public void put(Place place) throws RocksDBException {
    int from = place.next();
    byte[][] batch = new byte[BATCH][];
    Arrays.setAll(batch, i -> absent.key(from + i));
    db.put(batch, values);
  }
}
