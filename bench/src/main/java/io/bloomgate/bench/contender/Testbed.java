package io.bloomgate.bench.contender;

import com.google.common.hash.BloomFilter;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Opens any contender on one loaded dataset, as often as needed. What only some contenders need is
 * built when the first of them is opened, and kept.
 */
public final class Testbed implements Subject {
  private static final double GUAVA_RATE = 0.01;

  private final Dataset data;
  private final Layout layout;
  private final Settings settings;
  private final Workspace workspace;
  private final Progress progress;
  private final Tree plain;
  private @Nullable Tree gated;
  private @Nullable Tree sameMemory;
  private @Nullable BloomFilter<byte[]> guava;

  /** Loads {@code data}. Bloomgate's filters will be built with {@code settings}. */
  public Testbed(
      Dataset data, Layout layout, Settings settings, Workspace workspace, Progress progress)
      throws Exception {
    this.data = data;
    this.layout = layout;
    this.settings = settings;
    this.workspace = workspace;
    this.progress = progress;
    this.plain = Tree.load(data, layout, workspace, progress);
  }

  public Dataset data() {
    return data;
  }

  @Override
  public long keys() {
    return data.size();
  }

  @Override
  public String describe() {
    return data.toString();
  }

  @Override
  public LookupSource lookups() {
    return LookupSource.of(data);
  }

  @Override
  public Lookups lookups(List<byte[]> keys) {
    return Lookups.of(data, keys);
  }

  @Override
  public Optional<Subject> shrunk(int keys) throws Exception {
    return Optional.of(new Testbed(data.resized(keys), layout, settings, workspace, progress));
  }

  @Override
  public void fillPageCache(Collection<Contender> contenders) throws Exception {
    Set<Tree> trees = new HashSet<>();
    for (Contender contender : contenders) {
      if (trees.add(tree(contender))) {
        tree(contender).fillPageCache();
      }
    }
  }

  @Override
  public Settings settings() {
    return settings;
  }

  @Override
  public TreeShape shape() {
    return plain.shape();
  }

  @Override
  public long rocksFilterBytes(Contender contender) throws Exception {
    return contender == Contender.DEFAULT ? 0 : tree(contender).shape().filterBytes();
  }

  @Override
  public void prepare(Collection<Contender> contenders) throws Exception {
    for (Contender contender : contenders) {
      tree(contender);
    }
    if (contenders.contains(Contender.GUAVA)) {
      guava();
    }
  }

  /** Opens a copy of its own for {@code contender}, with every entry in it and filters built. */
  @Override
  public Database open(Contender contender, Settings settings) throws Exception {
    if (contender == Contender.GUAVA) {
      return new GuavaDatabase(guava(), (RocksDatabase) opener(contender).open(settings));
    }
    return opener(contender).open(settings);
  }

  @Override
  public Copy opener(Contender contender) throws Exception {
    return tree(contender).copyFor(contender);
  }

  @Override
  public boolean supportsDirectReads() throws Exception {
    try {
      RocksDatabase.tuned(plain.copy(), Settings.UNCACHED.withDirectReads(true)).close();
      return true;
    } catch (RocksDBException refused) {
      return false;
    }
  }

  private Tree tree(Contender contender) throws Exception {
    return switch (contender) {
      case DEFAULT, BLOOM, GUAVA -> plain;
      case SAME_MEMORY -> sameMemory();
      case BLOOMGATE -> gated();
    };
  }

  private Tree gated() throws Exception {
    if (gated == null) {
      gated =
          progress.during("Building Bloomgate's filters", () -> plain.withSavedFilters(settings));
    }
    return gated;
  }

  private Tree sameMemory() throws Exception {
    if (sameMemory == null) {
      double extraBits;
      try (Database gate = open(Contender.BLOOMGATE, settings)) {
        extraBits = 8.0 * (double) gate.frontFilterBytes() / (data.size() - shape().memtableKeys());
      }
      sameMemory =
          Tree.load(data, layout, RocksOptions.USUAL_BLOOM_BITS + extraBits, workspace, progress);
    }
    return sameMemory;
  }

  private BloomFilter<byte[]> guava() throws Exception {
    if (guava == null) {
      guava = progress.during("Building Guava's filter", () -> GuavaFilters.of(data, GUAVA_RATE));
    }
    return guava;
  }
}
