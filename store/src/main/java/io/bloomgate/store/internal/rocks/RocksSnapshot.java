package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.internal.base.StoreErrors;
import java.util.Map;
import java.util.function.Function;
import org.rocksdb.ReadOptions;

/**
 * A RocksDB snapshot, with the version that each column family's filters had just before it. A
 * filter that is built later may lack keys that were deleted since, so reads must not trust it.
 */
public final class RocksSnapshot implements RocksHandle.Dependent {
  private final CloseGuard guard = new CloseGuard("The snapshot");
  private final RocksHandle rocks;
  private final Map<RocksFamily, Long> versions;
  private final org.rocksdb.Snapshot snapshot;
  private final ReadOptions options;
  private final ReadOptions notFilling;

  /** Call under the database's guard. */
  RocksSnapshot(RocksHandle rocks, Map<RocksFamily, Long> versions) {
    this.rocks = rocks;
    this.versions = versions;
    this.snapshot = rocks.db().getSnapshot();
    if (snapshot == null) {
      throw StoreErrors.refused("A database with inplace_update_support has no snapshots");
    }
    this.options = new ReadOptions().setSnapshot(snapshot);
    this.notFilling = new ReadOptions(options).setFillCache(false);
  }

  /** A family that was created after the snapshot gets a version that is older than any filter. */
  public ReadView viewOf(RocksFamily family) {
    return new ReadView(this, versions.getOrDefault(family, -1L));
  }

  public void checkOpen() {
    guard.checkOpen();
  }

  /** Runs a read with this snapshot's options, which it must not change or keep. */
  <T> T read(Function<ReadOptions, T> read) {
    int slot = guard.enter();
    try {
      return read.apply(options);
    } finally {
      guard.exit(slot);
    }
  }

  /** Returns the options that leave the block cache as it is. Call within {@link #read}. */
  ReadOptions notFilling() {
    return notFilling;
  }

  @Override
  public synchronized void release() {
    if (!guard.isClosed()) {
      guard.close();
      options.close();
      notFilling.close();
      rocks.db().releaseSnapshot(snapshot);
      // This comes last, so that a database that is closing meanwhile waits for the release.
      rocks.forget(this);
    }
  }
}
