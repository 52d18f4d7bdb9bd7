package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Progress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Writes a dataset into RocksDB's files in one {@link TreeLayout}.
 *
 * <p>Each entry's lot deals it to the memtable or to a sorted run, so every run spans all keys, as
 * after writes in random order. Runs are ingested oldest first, and RocksDB places each above the
 * ones that it overlaps. That skips the compactions that would have led to the same shape.
 */
final class TreeLoader {
  /** RocksDB's default size of both a memtable and a file. */
  private static final long FILE_BYTES = 64L << 20;

  private static final int MEMTABLE_ENTRY_OVERHEAD = 30;

  /** Just under a tenth of the last level, above which RocksDB would compact it. */
  private static final double MIDDLE_RUN_SHARE = 0.08;

  private static final double MAX_MEMTABLE_SHARE = 0.02;
  private static final int BATCH = 1_000;

  /** A tree, and where RocksDB says that its entries are. */
  record Loaded(Tree tree, TreeShape shape) {}

  private final Dataset data;
  private final TreeLayout layout;
  private final EngineOptions options;
  private final Harness harness;
  private final double memtableShare;

  TreeLoader(Dataset data, TreeLayout layout, EngineOptions options, Harness harness) {
    this.data = data;
    this.layout = layout;
    this.options = options;
    this.harness = harness;
    double entriesInHalfAMemtable =
        FILE_BYTES / 2.0 / (data.entryBytes() + MEMTABLE_ENTRY_OVERHEAD);
    this.memtableShare =
        layout == TreeLayout.COMPACTED
            ? 0
            : Math.min(MAX_MEMTABLE_SHARE, entriesInHalfAMemtable / data.size());
  }

  /** Writes a new tree as that peer would, and returns once RocksDB has nothing left to compact. */
  Loaded load(EngineKind peer) throws Exception {
    harness.workspace().requireSpace((long) data.size() * data.entryBytes());
    Path directory = harness.workspace().newDirectory("tree");
    Tree tree = new Tree(directory.toString(), data, memtableShare);
    int memtableKeys = (int) tree.memtable().count();
    try (Progress.Stage stage = harness.progress().start("Loading", data.size() - memtableKeys);
        RocksEngine engine = (RocksEngine) peer.open(directory, options)) {
      if (layout == TreeLayout.WRITTEN) {
        write(engine, stage);
      } else {
        ingest(engine.db, engine.options, stage);
      }
      while (engine.db.getLongProperty("rocksdb.compaction-pending") > 0
          || engine.db.getLongProperty("rocksdb.num-running-compactions") > 0) {
        Thread.sleep(50);
      }
      return new Loaded(tree, TreeShape.of(engine, memtableKeys));
    }
  }

  private void write(RocksEngine engine, Progress.Stage stage) throws RocksDBException {
    IntUnaryOperator order = KeyOrder.RANDOM.over(data.size(), data.seed());
    try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
        WriteBatch batch = new WriteBatch()) {
      for (int step = 0; step < data.size(); step++) {
        int index = order.applyAsInt(step);
        if (data.lot(index) >= memtableShare) {
          batch.put(data.key(index), data.value(index));
        }
        if (batch.count() == BATCH || step == data.size() - 1) {
          engine.db.write(unlogged, batch);
          stage.advance(batch.count());
          batch.clear();
        }
      }
    }
    engine.flush();
  }

  private void ingest(RocksDB db, Options options, Progress.Stage stage) throws Exception {
    // The newest run is one flushed memtable: twice what the half-full memtable holds.
    double newestEnd = 3 * memtableShare;
    double middleEnd = layout == TreeLayout.COMPACTED ? 0 : newestEnd + MIDDLE_RUN_SHARE;
    double[] lots = {1, middleEnd, newestEnd, memtableShare};
    try (IngestExternalFileOptions move = new IngestExternalFileOptions().setMoveFiles(true)) {
      for (int run = 0; run + 1 < lots.length; run++) {
        List<String> files = writeRun(lots[run + 1], lots[run], options, stage);
        if (!files.isEmpty()) {
          db.ingestExternalFile(files, move);
        }
      }
    }
  }

  /** Writes the files of one sorted run, on all cores. */
  private List<String> writeRun(double fromLot, double toLot, Options options, Progress.Stage stage)
      throws Exception {
    Path directory = harness.workspace().newDirectory("run");
    double compressedBytes =
        (toLot - fromLot) * data.size() * (data.entryBytes() - data.valueBytes() / 2.0);
    long files = (long) Math.ceil(compressedBytes / FILE_BYTES);
    List<Callable<List<String>>> tasks = new ArrayList<>();
    for (long file = 0; file < files; file++) {
      IntStream indexes =
          IntStream.range(
                  (int) (file * data.size() / files), (int) ((file + 1) * data.size() / files))
              .filter(index -> data.lot(index) >= fromLot && data.lot(index) < toLot);
      String path = directory.resolve(file + ".sst").toString();
      tasks.add(() -> writeFile(path, indexes.iterator(), options, stage));
    }
    try (Parallel cores = new Parallel(Runtime.getRuntime().availableProcessors())) {
      return cores.run(tasks).stream().flatMap(List::stream).toList();
    }
  }

  /** Returns the path, or nothing without entries: RocksDB refuses an empty file. */
  private List<String> writeFile(
      String path, PrimitiveIterator.OfInt indexes, Options options, Progress.Stage stage)
      throws RocksDBException {
    if (!indexes.hasNext()) {
      return List.of();
    }
    try (EnvOptions env = new EnvOptions();
        SstFileWriter file = new SstFileWriter(env, options)) {
      file.open(path);
      for (int written = 1; indexes.hasNext(); written++) {
        int index = indexes.nextInt();
        file.put(data.key(index), data.value(index));
        if (written % BATCH == 0) {
          stage.advance(BATCH);
        }
      }
      file.finish();
    }
    return List.of(path);
  }
}
