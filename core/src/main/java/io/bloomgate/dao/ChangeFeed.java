package io.bloomgate.dao;

/**
 * Tells a gate of the keys that any writer adds to its backend.
 *
 * <p>The gate passes everything through until the feed calls {@link Listener#started}, and only
 * then scans. A key is therefore either committed before the scan, or reported by the feed.
 */
@FunctionalInterface
public interface ChangeFeed<K> {
  /** Starts reporting to one gate. Called when the gate is built, so it should not block. */
  Subscription subscribe(Listener<K> listener);

  /** The gate's side. Its methods are thread-safe, do no I/O, and are harmless after a close. */
  interface Listener<K> {
    /**
     * Says that every key is reported from now on, unless a scan that begins now would see it. The
     * gate drops its filter and scans. Call it first, and again after any gap in the reports.
     */
    void started();

    /**
     * Reports a key that was inserted, or that an update gave a row. The write may not be visible
     * yet, so the gate keeps the key for good.
     */
    void added(K key);

    /**
     * As {@link #added}, for a write that any scan can see, now or once {@link
     * Subscription#beforeScan} has returned. Nothing has to be kept.
     */
    void addedAndVisible(K key);

    /** Makes the gate pass everything through, until {@link #caughtUp} or {@link #started}. */
    void lost(String reason);

    /** Says that every key since {@link #lost} has now been reported, so the filter holds again. */
    void caughtUp();
  }

  /** The feed's side. */
  interface Subscription extends AutoCloseable {
    /**
     * Returns whether the filter may say "absent" to a lookup that has begun. If not, or if this
     * throws, the backend answers. The gate asks its filter again afterwards, and one call covers a
     * whole batch.
     *
     * <p>A strict feed returns true only once it has reported every key committed before this call.
     * It may decline when waiting would cost more than the backend. Many threads call this at once.
     *
     * @param mayWait false for an asynchronous lookup, which must not block
     */
    boolean fence(boolean mayWait);

    /**
     * Says how long the backend took over lookups that {@link #fence} declined, and that would
     * otherwise have been skipped.
     */
    default void backendTook(long nanos) {}

    /**
     * Waits until a scan can see every write that was given to {@link Listener#addedAndVisible}
     * before this call. Keys that are reported meanwhile reach the new filter anyway.
     */
    default void beforeScan() throws InterruptedException {}

    /**
     * Asks that no later {@link #fence} returns true before every key committed by now has been
     * reported, as a strict feed promises anyway. Must not block. The gate calls this when a write
     * of unknown keys has ended.
     *
     * @return false if the feed cannot promise that, and the gate must scan
     */
    default boolean catchUp() {
      return false;
    }

    /** Stops reporting. Called once, when the gate closes. */
    @Override
    void close();
  }
}
