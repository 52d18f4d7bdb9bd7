package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.Segments;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys that a write has added without telling the gate, once its transaction has ended.
 *
 * <p>Where nobody reports that end, it takes three steps. The transactions that are open must end,
 * as the write's is among them. A scan then finds its rows. But one of those may be deleted before
 * the scan, and still show in an older snapshot. So unless the gate knows of snapshots in another
 * way, the transactions that are open after the scan must end too.
 */
final class UnknownKeys {
  private final Segments segments;
  private final @Nullable FeedListener<?> feed;
  private final TransactionWait writers;
  private final TransactionWait readers;

  /**
   * Whether a write's end has ever been learned in this way. Any later scan may be the one that
   * finds its keys, as an earlier one can fail or be dropped.
   */
  private volatile boolean hasWaited;

  /** {@code newWait} makes a wait that runs its argument after each round. */
  UnknownKeys(
      Segments segments,
      @Nullable FeedListener<?> feed,
      Function<Runnable, TransactionWait> newWait) {
    this.segments = segments;
    this.feed = feed;
    this.readers = newWait.apply(() -> {});
    this.writers =
        newWait.apply(
            () -> {
              hasWaited = true;
              find();
            });
  }

  /** Has the feed, or else a new scan, find the keys of a write that has ended. */
  void find() {
    if (feed == null || !feed.catchUp()) {
      segments.invalidate();
    }
  }

  /**
   * As {@link #find}, for a write that the backend has run in a transaction which may be open.
   * Returns false, and does nothing, if the backend cannot say when that has ended.
   */
  boolean findAfterOpenTransactions() {
    return writers.request();
  }

  /** Call it after each scan, before its filter is used. */
  void scanned(boolean knowsOfSnapshots) {
    if (!knowsOfSnapshots && hasWaited) {
      readers.request();
    }
  }
}
