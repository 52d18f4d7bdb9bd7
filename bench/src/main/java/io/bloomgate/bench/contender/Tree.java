package io.bloomgate.bench.contender;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.ImmutableIntArray;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.RocksDBException;

/**
 * A loaded, closed database that is only ever copied. Copies share its table files by hard link, so
 * that they are nearly free, and contenders read the very same pages.
 */
public final class Tree {
  private final Dataset data;
  private final Workspace workspace;
  private final Path directory;
  private final int[] memtableIndexes;
  private final TreeShape shape;

  private Tree(
      Dataset data, Workspace workspace, Path directory, int[] memtableIndexes, TreeShape shape) {
    this.data = data;
    this.workspace = workspace;
    this.directory = directory;
    this.memtableIndexes = memtableIndexes;
    this.shape = shape;
  }

  /** Loads {@code data} with Bloom(10). */
  public static Tree load(Dataset data, Layout layout, Workspace workspace, Progress progress)
      throws Exception {
    return load(data, layout, RocksOptions.USUAL_BLOOM_BITS, workspace, progress);
  }

  static Tree load(
      Dataset data, Layout layout, double bloomBits, Workspace workspace, Progress progress)
      throws Exception {
    workspace.requireSpace((long) data.size() * data.entryBytes());
    Path directory = workspace.newDirectory("tree");
    Loader loader = new Loader(data, layout);
    int[] memtableIndexes = loader.memtableIndexes();
    try (Progress.Stage stage = progress.start("Loading", data.size() - memtableIndexes.length);
        RocksDatabase db = new RocksDatabase(directory, bloomBits, Settings.UNCACHED)) {
      loader.load(db, bloomBits, workspace, stage);
      TreeShape shape =
          TreeShape.of(db.raw(), db.raw().getDefaultColumnFamily(), memtableIndexes.length);
      return new Tree(data, workspace, directory, memtableIndexes, shape);
    }
  }

  public TreeShape shape() {
    return shape;
  }

  /** Returns a plain RocksDB directory with every entry flushed, and in the page cache. */
  public Path flushedCopy() throws IOException, RocksDBException {
    Copy copy = copyFor(Contender.BLOOM);
    try (RocksDatabase db = (RocksDatabase) copy.open(Settings.UNCACHED)) {
      db.flush();
    }
    fillPageCache();
    return Path.of(copy.directory());
  }

  void fillPageCache() throws IOException {
    TableFiles.fillPageCache(directory);
  }

  Copy copyFor(Contender contender) throws IOException {
    return new Copy(contender, copy().toString(), data, ImmutableIntArray.copyOf(memtableIndexes));
  }

  /** Returns a copy that lacks the entries of the memtable. */
  Path copy() throws IOException {
    Path copy = workspace.newDirectory("copy");
    for (Path file : MoreFiles.listFiles(directory)) {
      Path target = copy.resolve(file.getFileName());
      if (!TableFiles.isTable(file) || !link(target, file)) {
        Files.copy(file, target);
      }
    }
    return copy;
  }

  /** Returns this tree with Bloomgate's filters saved in it, so that copies need no scan. */
  Tree withSavedFilters(Settings settings) throws IOException {
    Path copy = copy();
    fillPageCache();
    try (GateDatabase db = new GateDatabase(copy, settings)) {
      db.awaitFilters();
    }
    return new Tree(data, workspace, copy, memtableIndexes, shape);
  }

  private static boolean link(Path link, Path existing) throws IOException {
    try {
      Files.createLink(link, existing);
      return true;
    } catch (UnsupportedOperationException | FileSystemException noHardLinksHere) {
      return false;
    }
  }
}
