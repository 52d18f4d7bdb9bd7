package io.bloomgate.bench.contender;

import com.google.common.collect.Lists;
import com.google.common.primitives.ImmutableIntArray;
import io.bloomgate.Codec;
import io.bloomgate.bench.data.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.rocksdb.RocksDBException;

/**
 * One contender's own copy of a {@link Tree}, which any JVM can open.
 *
 * @param memtable the entries that the files lack
 */
public record Copy(Contender contender, String directory, Dataset data, ImmutableIntArray memtable)
    implements Opener {
  private static final int BATCH = 1_000;

  /** Opens the copy with every entry in it, and its filters built. */
  @Override
  public Database open(Settings settings) throws RocksDBException {
    Database db = reopen(settings);
    try {
      fillMemtable(db);
      db.awaitFilters();
      return db;
    } catch (RocksDBException | RuntimeException e) {
      db.close();
      throw e;
    }
  }

  /** Opens the directory as it is. */
  public Database reopen(Settings settings) throws RocksDBException {
    Path path = Path.of(directory);
    return switch (contender) {
      case DEFAULT -> new RocksDatabase(path, RocksOptions.NO_BLOOM, settings);
      // A reader takes the size of each filter from its file, not from the options.
      case BLOOM, SAME_MEMORY, GUAVA -> RocksDatabase.tuned(path, settings);
      case BLOOMGATE -> new GateDatabase(path, settings);
    };
  }

  @Override
  public void fillPageCache() throws IOException {
    TableFiles.fillPageCache(Path.of(directory));
  }

  private void fillMemtable(Database db) throws RocksDBException {
    Client<byte[]> client = db.client(Codec.bytes(), data.valueBytes());
    for (List<Integer> indexes : Lists.partition(memtable.asList(), BATCH)) {
      client.putAll(Lists.transform(indexes, data::key), Lists.transform(indexes, data::value));
    }
  }
}
