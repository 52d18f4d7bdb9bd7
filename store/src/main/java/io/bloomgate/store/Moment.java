package io.bloomgate.store;

import io.bloomgate.internal.Segments;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;

/**
 * The state of one column family that a read sees: the latest, or a snapshot's.
 *
 * @param version the newest filters that still hold every key of that state
 */
record Moment(Rocks rocks, @Nullable PinnedState pinned, long version) {
  static Moment now(Rocks rocks) {
    return new Moment(rocks, null, Segments.NOW);
  }

  boolean isNow() {
    return pinned == null;
  }

  /** Throws if the snapshot is closed, which a lookup that the filter answers would not notice. */
  void check() {
    if (pinned != null) {
      pinned.guard.checkOpen();
    }
  }

  /** Runs a read with this moment's options, which it must not change or keep. */
  <T> T read(Function<ReadOptions, T> read) {
    if (pinned == null) {
      return read.apply(rocks.latest);
    }
    int slot = pinned.guard.enter();
    try {
      return read.apply(pinned.options);
    } finally {
      pinned.guard.exit(slot);
    }
  }
}
