package io.bloomgate.store.internal;

import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.store.internal.rocks.RocksSnapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A snapshot of RocksDB, with the time and the generations that expiring families had then. */
public final class StoreSnapshot {
  private final RocksSnapshot snapshot;
  private final Map<ExpiringFamily, List<Generation>> pinned;
  private final long time;
  private final AtomicBoolean released = new AtomicBoolean();

  private StoreSnapshot(
      RocksSnapshot snapshot, Map<ExpiringFamily, List<Generation>> pinned, long time) {
    this.snapshot = snapshot;
    this.pinned = pinned;
    this.time = time;
  }

  static StoreSnapshot take(ExpiringFamilies expiring, Supplier<RocksSnapshot> source) {
    while (true) {
      Map<ExpiringFamily, List<Generation>> pinned = new HashMap<>(2);
      StoreSnapshot taken = null;
      try {
        expiring.all().forEach(family -> pinned.put(family, family.log.pin()));
        long time = pinned.isEmpty() ? 0 : expiring.clock.now();
        taken = new StoreSnapshot(source.get(), pinned, time);
      } finally {
        if (taken == null) {
          unpin(pinned);
        }
      }
      if (expiring.all().stream().allMatch(taken::hasNewestOf)) {
        return taken;
      }
      // The snapshot may have writes to a generation that has been started meanwhile.
      taken.release();
    }
  }

  private boolean hasNewestOf(ExpiringFamily family) {
    return pinned.getOrDefault(family, List.of()).contains(family.log.newest());
  }

  private static void unpin(Map<ExpiringFamily, List<Generation>> pinned) {
    pinned.forEach((family, parts) -> family.log.unpin(parts));
  }

  public ReadView viewOf(GatedFamily family) {
    return snapshot.viewOf(family.backend);
  }

  /** A family that was created after the snapshot is empty in it. */
  public ExpiringView viewOf(ExpiringFamily family) {
    return new ExpiringView(
        family, new ExpiringView.Moment(snapshot, pinned.getOrDefault(family, List.of()), time));
  }

  /** Releasing twice is harmless. */
  public void release() {
    snapshot.release();
    if (!released.getAndSet(true)) {
      unpin(pinned);
    }
  }
}
