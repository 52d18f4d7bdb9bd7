package io.bloomgate.bench.duel;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Copy;
import io.bloomgate.bench.contender.Database;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.data.Dataset;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** One contender in a duel. */
public final class Side {
  /** Under Zipf's law, enough to fill the peer's block cache many times over. */
  private static final int CACHE_FILL = 1_000_000;

  private static final int FILL_STEP = 1_000;

  private final Copy copy;
  private final Settings settings;
  private @Nullable Database db;

  /** Opens the copy. */
  Side(Copy copy, Settings settings) throws RocksDBException {
    this.copy = copy;
    this.settings = settings;
    this.db = copy.open(settings);
  }

  public Dataset data() {
    return copy.data();
  }

  public <K> Client<K> client(Codec<K> keys) {
    return requireNonNull(db).client(keys, data().valueBytes());
  }

  Client<byte[]> client() {
    return client(Codec.bytes());
  }

  /** Runs as many of {@code reads} as it takes to warm the caches. */
  public void fillCaches(Work reads) throws Exception {
    for (int done = 0; done < Math.min(CACHE_FILL, 10L * data().size()); done += FILL_STEP) {
      reads.prepare(FILL_STEP).run();
    }
  }

  /** Opens the directory as {@link #close} left it, and waits until it is filtered. */
  void ensureOpen() throws RocksDBException {
    if (db == null) {
      db = copy.reopen(settings);
      db.awaitFilters();
    }
  }

  void close() {
    if (db != null) {
      db.close();
      db = null;
    }
  }

  void awaitUpkeep() {
    if (db != null) {
      db.awaitFilters();
    }
  }
}
