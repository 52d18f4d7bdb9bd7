package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.rocksdb.RocksDBException;

/**
 * A user's RocksDB database, which is only ever opened read-only. Its files cannot be given larger
 * filters, so the peer gets Bloomgate's filter memory as block cache.
 */
public final class ExistingDatabase implements Subject {
  public static final List<Contender> CONTENDERS =
      List.of(Contender.SAME_MEMORY, Contender.BLOOMGATE);

  private record ReadOnly(String directory, String family, Contender contender, long gateBytes)
      implements Opener {
    @Override
    public Finder open(Settings settings) throws RocksDBException {
      return contender == Contender.BLOOMGATE
          ? GateDatabase.readOnly(Path.of(directory), family, settings)
          : new StoredRocks(
              Path.of(directory),
              family,
              settings.withCacheBytes(settings.cacheBytes() + gateBytes));
    }

    @Override
    public void fillPageCache() throws IOException {
      TableFiles.fillPageCache(Path.of(directory));
    }
  }

  private final Path directory;
  private final String family;
  private final Settings settings;
  private final long keys;
  private final TreeShape shape;
  private final LookupSource lookups;
  private final long gateBytes;

  /** Scans the column family for a sample of its keys, and again to build its filters. */
  public ExistingDatabase(
      Path directory, String family, Settings settings, long seed, Progress progress)
      throws Exception {
    requireAt(directory);
    this.directory = directory;
    this.family = family;
    this.settings = settings;
    try (StoredRocks db = new StoredRocks(directory, family, settings)) {
      KeySample sample = new KeySample();
      Progress.Stage stage = progress.start("Sampling keys", 1);
      db.scan(sample);
      keys = sample.seen();
      if (keys < Dataset.MIN_MEASURED_KEYS) {
        throw new BenchException(
            "column family %s of %s has %d keys, but %d are needed; --family chooses another",
            Printable.quote(family), directory, keys, Dataset.MIN_MEASURED_KEYS);
      }
      lookups = sample.lookups(db, seed);
      shape = db.shape();
      stage.close();
    }
    gateBytes =
        progress.during(
            "Building Bloomgate's filters",
            () -> {
              try (Finder gate = GateDatabase.readOnly(directory, family, settings)) {
                return gate.frontFilterBytes();
              }
            });
  }

  /** Throws unless {@code directory} holds a database. */
  public static void requireAt(Path directory) {
    if (!Files.isRegularFile(directory.resolve("CURRENT"))) {
      throw new BenchException("%s is not a RocksDB directory", directory);
    }
  }

  @Override
  public long keys() {
    return keys;
  }

  @Override
  public Settings settings() {
    return settings;
  }

  @Override
  public LookupSource lookups() {
    return lookups;
  }

  @Override
  public Lookups lookups(List<byte[]> wanted) throws RocksDBException {
    List<Lookups.Known> known = new ArrayList<>();
    try (StoredRocks db = new StoredRocks(directory, family, settings)) {
      for (byte[] key : wanted) {
        BenchException.throwIfInterrupted();
        known.add(new Lookups.Known(key, db.get(key)));
      }
    }
    return Lookups.of(known);
  }

  @Override
  public Opener opener(Contender contender) {
    return new ReadOnly(directory.toString(), family, contender, gateBytes);
  }

  @Override
  public void fillPageCache(Collection<Contender> contenders) throws IOException {
    TableFiles.fillPageCache(directory);
  }

  @Override
  public long rocksFilterBytes(Contender contender) {
    return shape.filterBytes();
  }

  @Override
  public boolean supportsDirectReads() {
    try {
      new StoredRocks(directory, family, settings.withDirectReads(true)).close();
      return true;
    } catch (RocksDBException | StoreException refused) {
      return false;
    }
  }

  @Override
  public TreeShape shape() {
    return shape;
  }

  @Override
  public String describe() {
    return "%s keys in column family %s of %s, with its stored options%s"
        .formatted(
            Units.count(keys),
            Printable.quote(family),
            directory,
            shape.filterBytes() == 0 ? ", and without Bloom filters of its own" : "");
  }
}
