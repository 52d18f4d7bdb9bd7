package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * A user's RocksDB database, which is only ever opened read-only. Its files cannot be given larger
 * filters, so the peer gets Bloomgate's filter memory as block cache.
 */
public final class ExistingDatabase implements StoredData {
  public static final List<EngineKind> KINDS =
      List.of(EngineKind.SAME_MEMORY, EngineKind.BLOOMGATE);

  private static final int MAX_SAMPLE = 1 << 20;

  private final Path directory;
  private final String family;
  private final EngineOptions options;
  private final TreeShape shape;
  private final LookupSource lookups;
  private final long gateBytes;
  private final List<LookupStream.Expected> sample = new ArrayList<>();
  private long keys;
  private long stride = 1;

  /** Scans the column family for a sample of its keys, and again to build its filters. */
  public ExistingDatabase(
      Path directory, String family, EngineOptions options, long seed, Progress progress)
      throws Exception {
    requireAt(directory);
    this.directory = directory;
    this.family = family;
    this.options = options;
    try (RocksEngine db = RocksEngine.openReadOnly(directory, family, options)) {
      if (db.scan(this::sample) < Dataset.MIN_MEASURED_KEYS) {
        throw new BenchException(
            "column family %s of %s has %d keys, but %d are needed; --family chooses another",
            Printable.quote(family), directory, keys, Dataset.MIN_MEASURED_KEYS);
      }
      LookupStream stored = LookupStream.of(sample.size(), sample::get);
      sample.clear();
      lookups =
          LookupSource.of(
              stored, progress.during("Sampling keys", () -> absentNeighbours(db, stored)), seed);
      shape =
          TreeShape.of(
              db, (int) db.db.getLongProperty(db.family, "rocksdb.num-entries-active-mem-table"));
    }
    try (Progress.Stage unused = progress.start("Building Bloomgate's filters", 1);
        GateEngine gate = openGate(directory, family, options)) {
      gateBytes = gate.store().stats().filterBytes();
    }
  }

  /** Throws unless {@code directory} holds a database. */
  public static void requireAt(Path directory) {
    if (!Files.isRegularFile(directory.resolve("CURRENT"))) {
      throw new BenchException("%s is not a RocksDB directory", directory);
    }
  }

  /** Keeps evenly spaced entries of a scan of unknown length, by halving a sample that is full. */
  private void sample(RocksIterator entry) {
    BenchException.throwIfInterrupted();
    if (keys++ % stride == 0) {
      sample.add(new LookupStream.Expected(entry.key(), Answers.of(entry.value())));
    }
    if (sample.size() == MAX_SAMPLE) {
      IntStream.range(0, MAX_SAMPLE / 2).forEach(i -> sample.set(i, sample.get(2 * i)));
      sample.subList(MAX_SAMPLE / 2, MAX_SAMPLE).clear();
      stride *= 2;
    }
  }

  /** Returns each key with as few zero bytes appended as make it absent. */
  private static LookupStream absentNeighbours(RocksEngine db, LookupStream stored)
      throws RocksDBException {
    byte[][] absent = stored.keys().clone();
    for (int i = 0; i < absent.length; i++) {
      BenchException.throwIfInterrupted();
      do {
        absent[i] = Arrays.copyOf(absent[i], absent[i].length + 1);
      } while (db.db.get(db.family, absent[i]) != null);
    }
    return LookupStream.of(
        absent.length, i -> new LookupStream.Expected(absent[i], Answers.ABSENT));
  }

  private static GateEngine openGate(Path directory, String family, EngineOptions options) {
    GateEngine gate = new GateEngine(GateEngine.builder(directory, options).readOnly(true), family);
    try {
      gate.awaitFilters();
      return gate;
    } catch (RuntimeException e) {
      gate.close();
      throw e;
    }
  }

  @Override
  public long keys() {
    return keys;
  }

  @Override
  public TreeShape shape() {
    return shape;
  }

  @Override
  public EngineOptions options() {
    return options;
  }

  @Override
  public LookupSource lookups() {
    return lookups;
  }

  @Override
  public LookupStream lookups(List<byte[]> wanted) throws RocksDBException {
    long[] answers = new long[wanted.size()];
    try (RocksEngine db = RocksEngine.openReadOnly(directory, family, options)) {
      for (int i = 0; i < answers.length; i++) {
        BenchException.throwIfInterrupted();
        answers[i] = Answers.of(db.db.get(db.family, wanted.get(i)));
      }
    }
    return new LookupStream(wanted.toArray(byte[][]::new), answers);
  }

  @Override
  public Opener opener(EngineKind kind) {
    // The opener must not capture this object, which cannot be sent to another JVM.
    String path = directory.toString();
    String name = family;
    long extra = gateBytes;
    return (scratch, chosen) ->
        kind == EngineKind.BLOOMGATE
            ? openGate(Path.of(path), name, chosen)
            : RocksEngine.openReadOnly(
                Path.of(path), name, chosen.withCacheBytes(chosen.cacheBytes() + extra));
  }

  @Override
  public long filterBytes(EngineKind kind) {
    return shape.filterBytes() + (kind == EngineKind.BLOOMGATE ? gateBytes : 0);
  }

  @Override
  public long gateBytes() {
    return gateBytes;
  }

  @Override
  public void fillPageCache(EngineKind kind) throws IOException {
    Tree.fillPageCache(directory.toString());
  }

  @Override
  public boolean supportsDirectReads() {
    try {
      RocksEngine.openReadOnly(directory, family, options.withDirectReads(true)).close();
      return true;
    } catch (RocksDBException | StoreException refused) {
      return false;
    }
  }

  @Override
  public String toString() {
    String filters = shape.filterBytes() == 0 ? ", and without Bloom filters of its own" : "";
    return "%s keys in column family %s of %s, with its stored options%s"
        .formatted(Units.count(keys), Printable.quote(family), directory, filters);
  }
}
