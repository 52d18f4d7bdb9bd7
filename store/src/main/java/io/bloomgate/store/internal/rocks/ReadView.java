package io.bloomgate.store.internal.rocks;

import io.bloomgate.internal.Segments;
import org.jspecify.annotations.Nullable;

/**
 * The state of one column family that a read sees: the latest, or a snapshot's.
 *
 * @param version that of the newest filters which still hold every key of that state
 */
public record ReadView(@Nullable RocksSnapshot snapshot, long version) {
  public static final ReadView LATEST = new ReadView(null, Segments.NOW);

  public boolean isLatest() {
    return snapshot == null;
  }

  /** Throws if the snapshot is closed, which a lookup that the filter answers would not notice. */
  public void checkOpen() {
    if (snapshot != null) {
      snapshot.checkOpen();
    }
  }
}
