package io.bloomgate.bench.contender;

import com.google.common.util.concurrent.Uninterruptibles;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Writes a dataset into RocksDB's files in one {@link Layout}.
 *
 * <p>Each entry's lot deals it to the memtable or to a sorted run, so every run spans all keys, as
 * after writes in random order. Runs are ingested oldest first, and RocksDB places each above the
 * ones that it overlaps. That skips the compactions that would have led to the same shape.
 */
final class Loader {
  /** RocksDB's default size of both a memtable and a file. */
  private static final long FILE_BYTES = 64L << 20;

  private static final int MEMTABLE_ENTRY_OVERHEAD = 30;

  /** Just under a tenth of the last level, above which RocksDB would compact it. */
  private static final double MIDDLE_RUN_SHARE = 0.08;

  private static final double MAX_MEMTABLE_SHARE = 0.02;
  private static final int BATCH = 1_000;

  private final Dataset data;
  private final Layout layout;
  private final double memtableShare;

  Loader(Dataset data, Layout layout) {
    this.data = data;
    this.layout = layout;
    double entriesInHalfAMemtable =
        FILE_BYTES / 2.0 / (data.entryBytes() + MEMTABLE_ENTRY_OVERHEAD);
    this.memtableShare =
        layout == Layout.COMPACTED
            ? 0
            : Math.min(MAX_MEMTABLE_SHARE, entriesInHalfAMemtable / data.size());
  }

  /** Returns the entries that {@link #load} leaves out, to be put after each open. */
  int[] memtableIndexes() {
    return dealtTo(0, memtableShare, 0, data.size()).toArray();
  }

  /** Fills {@code db}, and returns once RocksDB has nothing left to compact. */
  void load(RocksDatabase db, double bloomBits, Workspace workspace, Progress.Stage stage)
      throws Exception {
    if (layout == Layout.WRITTEN) {
      write(db, stage);
    } else {
      try (RocksOptions options = new RocksOptions(bloomBits, Settings.UNCACHED)) {
        ingest(db.raw(), new RunWriter(options, workspace, stage));
      }
    }
    while (db.raw().getLongProperty("rocksdb.compaction-pending") > 0
        || db.raw().getLongProperty("rocksdb.num-running-compactions") > 0) {
      BenchException.throwIfInterrupted();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
  }

  private void write(RocksDatabase db, Progress.Stage stage) throws RocksDBException {
    IntUnaryOperator order = Order.RANDOM.over(data.size(), data.seed());
    try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
        WriteBatch batch = new WriteBatch()) {
      for (int step = 0; step < data.size(); step++) {
        int index = order.applyAsInt(step);
        if (data.lot(index) >= memtableShare) {
          batch.put(data.key(index), data.value(index));
        }
        if (batch.count() == BATCH || step == data.size() - 1) {
          db.raw().write(unlogged, batch);
          stage.advance(batch.count());
          batch.clear();
        }
      }
    }
    db.flush();
  }

  private void ingest(RocksDB db, RunWriter writer) throws Exception {
    // The newest run is one flushed memtable: twice what the half-full memtable holds.
    double newestEnd = 3 * memtableShare;
    double middleEnd = layout == Layout.COMPACTED ? 0 : newestEnd + MIDDLE_RUN_SHARE;
    double[] lots = {1, middleEnd, newestEnd, memtableShare};
    try (IngestExternalFileOptions move = new IngestExternalFileOptions().setMoveFiles(true)) {
      for (int run = 0; run + 1 < lots.length; run++) {
        List<String> files = writer.write(lots[run + 1], lots[run]);
        if (!files.isEmpty()) {
          db.ingestExternalFile(files, move);
        }
      }
    }
  }

  private IntStream dealtTo(double fromLot, double toLot, int fromIndex, int toIndex) {
    return IntStream.range(fromIndex, toIndex)
        .filter(
            index -> {
              double lot = data.lot(index);
              return lot >= fromLot && lot < toLot;
            });
  }

  /** Writes the files of one sorted run, on all cores. */
  private final class RunWriter {
    private final RocksOptions options;
    private final Path directory;
    private final Progress.Stage stage;

    RunWriter(RocksOptions options, Workspace workspace, Progress.Stage stage) throws IOException {
      this.options = options;
      this.directory = workspace.newDirectory("runs");
      this.stage = stage;
    }

    List<String> write(double fromLot, double toLot) throws Exception {
      double compressedBytes =
          (toLot - fromLot) * data.size() * (data.entryBytes() - data.valueBytes() / 2.0);
      long files = (long) Math.ceil(compressedBytes / FILE_BYTES);
      List<Callable<List<String>>> tasks = new ArrayList<>();
      for (long file = 0; file < files; file++) {
        int from = (int) (file * data.size() / files);
        int to = (int) ((file + 1) * data.size() / files);
        String path = directory.resolve(fromLot + "-" + file + ".sst").toString();
        tasks.add(() -> writeFile(path, dealtTo(fromLot, toLot, from, to).iterator()));
      }
      try (Parallel cores = new Parallel(Runtime.getRuntime().availableProcessors())) {
        return cores.run(tasks).stream().flatMap(List::stream).toList();
      }
    }

    /** Returns the path, or nothing without entries: RocksDB refuses an empty file. */
    private List<String> writeFile(String path, PrimitiveIterator.OfInt indexes)
        throws RocksDBException {
      if (!indexes.hasNext()) {
        return List.of();
      }
      try (EnvOptions env = new EnvOptions();
          SstFileWriter file = new SstFileWriter(env, options.get())) {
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
}
