package io.bloomgate.bench.contender;

import com.google.common.hash.BloomFilter;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Opens any contender on one loaded dataset, as often as needed. What only some contenders need is
 * built when the first of them is opened, and kept.
 */
public final class Testbed {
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

  public Settings settings() {
    return settings;
  }

  public TreeShape shape() {
    return plain.shape();
  }

  /** Returns the memory of the filters that RocksDB itself uses under {@code contender}. */
  public long rocksFilterBytes(Contender contender) throws Exception {
    return contender == Contender.DEFAULT ? 0 : tree(contender).shape().filterBytes();
  }

  /** Builds now what the contenders will need, so that it does not interrupt a later stage. */
  public void prepare(Collection<Contender> contenders) throws Exception {
    for (Contender contender : contenders) {
      tree(contender);
    }
    if (contenders.contains(Contender.GUAVA)) {
      guava();
    }
  }

  /** Opens a copy of its own for {@code contender}, with every entry in it and filters built. */
  public Database open(Contender contender, Settings settings) throws Exception {
    if (contender == Contender.GUAVA) {
      return new GuavaDatabase(guava(), (RocksDatabase) copy(contender).open(settings));
    }
    return copy(contender).open(settings);
  }

  /** Returns a copy that another JVM can open, for any contender but Guava. */
  public Copy copy(Contender contender) throws Exception {
    return tree(contender).copyFor(contender);
  }

  /** Returns whether RocksDB can bypass the page cache in this workspace. */
  public boolean supportsDirectReads() throws Exception {
    try {
      RocksDatabase.tuned(plain.copy(), Settings.UNCACHED.withDirectReads(true)).close();
      return true;
    } catch (RocksDBException refused) {
      return false;
    }
  }

  Tree tree(Contender contender) throws Exception {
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
