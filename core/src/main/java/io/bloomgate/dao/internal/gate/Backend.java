package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.KeyScan;
import io.bloomgate.internal.Segments;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * What a gate needs of its backend. A plain {@link KeyScan} is one that can do nothing but scan.
 */
@FunctionalInterface
public interface Backend<K> extends KeyScan<K> {
  /** Makes the backend of one gate, from the parts of that gate which it may need. */
  interface Factory<K> {
    Backend<K> create(
        KeyEncoder<K> encoder,
        Segments segments,
        ValueCache cache,
        ScheduledExecutorService scanExecutor);
  }

  /** Throws, as the gate is built, if the backend is known to be unsafe to gate. */
  default void refuseIfUnsafe() {}

  /**
   * Returns whether the backend can list the transactions that still see rows which a scan no
   * longer does. The answer must be final before a scan gives its first key.
   */
  default boolean listsOldSnapshots() {
    return false;
  }

  /**
   * Called after a scan, if the backend {@link #listsOldSnapshots}. Returns once those transactions
   * have ended, or after making lookups pass through until they do.
   */
  default void outlastOldSnapshots() throws Exception {}

  /**
   * Returns whether this is a database that undoes the whole of a failed statement, and that has
   * {@link #openTransactions}.
   */
  default boolean isKnownDatabase() {
    return false;
  }

  /**
   * Names the transactions that are open now, each the same way for as long as it lasts. Returns
   * null if the answer may be out of date.
   */
  default @Nullable Set<String> openTransactions() throws Exception {
    return null;
  }

  /** Waits until the backend can take one more scan. The result is run when that has ended. */
  default Runnable admitScan() throws InterruptedException {
    return () -> {};
  }

  /** Ends a running scan, without waiting for it. */
  default void close() {}
}
