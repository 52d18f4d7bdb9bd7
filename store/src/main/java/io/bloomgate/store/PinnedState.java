package io.bloomgate.store;

import java.util.HashMap;
import java.util.Map;
import org.rocksdb.ReadOptions;

/** A RocksDB snapshot, with the version that each family's filters had just before it. */
final class PinnedState implements Rocks.Dependent {
  final Guard guard = new Guard("The snapshot");
  final ReadOptions options;

  private final Rocks rocks;
  private final Map<Family, Long> versions = new HashMap<>();
  private final org.rocksdb.Snapshot snapshot;

  private PinnedState(Database database) {
    this.rocks = database.rocks;
    database.families().forEach(family -> versions.put(family, family.segments.version()));
    this.snapshot = rocks.db.getSnapshot();
    if (snapshot == null) {
      throw StoreException.refused("A database with inplace_update_support has no snapshots");
    }
    this.options = new ReadOptions().setSnapshot(snapshot);
  }

  static PinnedState of(Database database) {
    return database.rocks.call(
        "take a snapshot of",
        () -> {
          PinnedState state = new PinnedState(database);
          database.rocks.dependents.add(state);
          return state;
        });
  }

  Moment momentOf(Family family) {
    return new Moment(rocks, this, versions.getOrDefault(family, -1L));
  }

  @Override
  public synchronized void release() {
    if (!guard.isClosed()) {
      guard.close();
      options.close();
      rocks.db.releaseSnapshot(snapshot);
      // Last, so that the database's close finds this and waits for it.
      rocks.dependents.remove(this);
    }
  }
}
