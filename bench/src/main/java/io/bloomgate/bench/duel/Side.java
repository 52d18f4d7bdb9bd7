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
