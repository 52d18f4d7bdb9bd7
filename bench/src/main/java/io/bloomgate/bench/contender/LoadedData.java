package io.bloomgate.bench.contender;

import com.google.common.hash.BloomFilter;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * A dataset that is loaded once, for any number of cases. What only some engines need is built when
 * the first of them asks for it, and kept.
 */
public final class LoadedData implements StoredData {
  private static final double GUAVA_RATE = 0.01;

  private final Dataset data;
  private final TreeLayout layout;
  private final EngineOptions options;
  private final Harness harness;
  private final TreeLoader.Loaded plain;
  private TreeLoader.@Nullable Loaded sameMemory;
  private TreeLoader.@Nullable Loaded gated;
  private long gateBytes;
  private @Nullable BloomFilter<byte[]> guava;

  public LoadedData(Dataset data, TreeLayout layout, EngineOptions options, Harness harness)
      throws Exception {
    this.data = data;
    this.layout = layout;
    this.options = options;
    this.harness = harness;
    this.plain = new TreeLoader(data, layout, options, harness).load(EngineKind.BLOOM);
  }

  public Dataset data() {
    return data;
  }

  /** Loads data like this, of another size. */
  public LoadedData resized(int keys) throws Exception {
    return new LoadedData(data.resized(keys), layout, options, harness);
  }

  /** Loads data like this, with keys of another kind. */
  public LoadedData withKeys(KeySpace keys) throws Exception {
    Dataset other = new Dataset(keys, data.size(), data.valueBytes(), data.seed());
    return new LoadedData(other, layout, options, harness);
  }

  /** Loads this data again, into files with a prefix extractor and its Bloom filters. */
  public LoadedData withPrefixBloom(int prefixBytes) throws Exception {
    return new LoadedData(data, layout, options.withPrefixBytes(prefixBytes), harness);
  }

  /**
   * Opens Bloomgate's own tree, without the memtable's entries, and only to read it. Copies that
   * are made after it has been closed start with the filters that it has saved.
   */
  public GateEngine openGatedTree() throws Exception {
    return new GateEngine(Path.of(gated().tree().directory()), options);
  }

  /** Returns the data as plain RocksDB would have left it after a flush, in the page cache. */
  public Tree flushed() throws Exception {
    Path copy = plain.tree().copy(scratch());
    try (RocksEngine db =
        plain.tree().fill(RocksEngine.open(copy, EngineKind.USUAL_BLOOM_BITS, options))) {
      db.flush();
    }
    Tree.fillPageCache(copy.toString());
    return new Tree(copy.toString(), data, 0);
  }

  @Override
  public long keys() {
    return data.size();
  }

  @Override
  public TreeShape shape() {
    return plain.shape();
  }

  @Override
  public EngineOptions options() {
    return options;
  }

  @Override
  public LookupSource lookups() {
    return LookupSource.of(data);
  }

  @Override
  public LookupStream lookups(List<byte[]> keys) {
    return LookupStream.of(data, keys);
  }

  @Override
  public Opener opener(EngineKind kind) throws Exception {
    Tree tree = tree(kind);
    BloomFilter<byte[]> front = kind == EngineKind.GUAVA ? guava() : null;
    double extraBits = kind == EngineKind.SAME_MEMORY ? gateBitsPerKey() : 0;
    return (scratch, chosen) -> {
      Engine engine = tree.open(kind, scratch, chosen.withExtraBloomBits(extraBits));
      if (engine instanceof RocksEngine rocks) {
        rocks.guava = front;
      }
      return engine;
    };
  }

  @Override
  public long filterBytes(EngineKind kind) throws Exception {
    return switch (kind) {
      case DEFAULT -> 0;
      case BLOOM -> shape().filterBytes();
      case SAME_MEMORY -> sameMemory().shape().filterBytes();
      case GUAVA -> shape().filterBytes() + guava().serializedSize();
      case BLOOMGATE -> gated().shape().filterBytes() + gateBytes();
    };
  }

  @Override
  public long gateBytes() throws Exception {
    gated();
    return gateBytes;
  }

  /** Returns the memory of Bloomgate's filters, spread over the keys in the files. */
  public double gateBitsPerKey() throws Exception {
    return 8.0 * (double) gateBytes() / (data.size() - shape().memtableKeys());
  }

  @Override
  public void fillPageCache(EngineKind kind) throws Exception {
    Tree.fillPageCache(tree(kind).directory());
  }

  @Override
  public boolean supportsDirectReads() throws IOException {
    try {
      EngineKind.BLOOM.open(plain.tree().copy(scratch()), options.withDirectReads(true)).close();
      return true;
    } catch (RocksDBException refused) {
      return false;
    }
  }

  private Tree tree(EngineKind kind) throws Exception {
    return switch (kind) {
      case DEFAULT, BLOOM, GUAVA -> plain.tree();
      case SAME_MEMORY -> sameMemory().tree();
      case BLOOMGATE -> gated().tree();
    };
  }

  /**
   * Returns a tree with Bloomgate's filters saved in it, so that copies need no scan. Its files
   * have the options of a new store. A store has no prefix extractor of its own, so it adopts such
   * files.
   */
  private TreeLoader.Loaded gated() throws Exception {
    if (gated == null) {
      TreeLoader.Loaded files = options.prefixBytes() > 0 ? plain : loadAsStore(0);
      try (Progress.Stage unused = harness.progress().start("Building Bloomgate's filters", 1)) {
        Path copy = files.tree().copy(scratch());
        Tree.fillPageCache(copy.toString());
        try (Engine gate = new GateEngine(copy, options)) {
          gate.awaitFilters();
        }
        Tree tree = new Tree(copy.toString(), data, files.tree().memtableShare());
        try (GateEngine gate = tree.fill(new GateEngine(tree.copy(scratch()), options))) {
          gateBytes = gate.store().stats().filterBytes();
        }
        gated = new TreeLoader.Loaded(tree, files.shape());
      }
    }
    return gated;
  }

  private TreeLoader.Loaded sameMemory() throws Exception {
    if (sameMemory == null) {
      sameMemory = loadAsStore(gateBitsPerKey());
    }
    return sameMemory;
  }

  private TreeLoader.Loaded loadAsStore(double extraBloomBits) throws Exception {
    return new TreeLoader(data, layout, options.withExtraBloomBits(extraBloomBits), harness)
        .load(EngineKind.SAME_MEMORY);
  }

  private BloomFilter<byte[]> guava() throws Exception {
    if (guava == null) {
      guava =
          harness
              .progress()
              .during("Building Guava's filter", () -> GuavaFilters.of(data, GUAVA_RATE));
    }
    return guava;
  }

  private Path scratch() throws IOException {
    return harness.workspace().newDirectory("data");
  }

  @Override
  public String toString() {
    return data.toString();
  }
}
