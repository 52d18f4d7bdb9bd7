package io.bloomgate.dao;

import io.bloomgate.internal.Segments;
import org.jspecify.annotations.Nullable;

/**
 * One write, or one transaction's writes, from before the backend can show a key until it has
 * ended. Used by one thread at a time.
 *
 * <p>Each step protects the keys in a new way before it gives up the old one. So whatever is thrown
 * halfway leaves a key held for too long, or lookups passing through, and never a key lost.
 */
final class Write {
  private static final String KEYS_UNKNOWN = "a write of unknown keys has not ended";

  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final Runnable findUnknownKeys;

  /** False if some transaction may be open that the gate knows nothing of. */
  private final boolean keysMayLeave;

  private final PendingKeys.Hold hold = new PendingKeys.Hold();

  /** Set while lookups pass through for keys that are about to become known. */
  private @Nullable Runnable awaitingKeys;

  /** Set while lookups pass through for keys that only a scan or a feed can find. */
  private @Nullable Runnable awaitingEnd;

  /** {@code findUnknownKeys} has a scan or the feed find those that are committed. */
  Write(
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      Runnable findUnknownKeys,
      boolean keysMayLeave) {
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.findUnknownKeys = findUnknownKeys;
    this.keysMayLeave = keysMayLeave;
  }

  /** Announces an insert or an update. Null stands for a key that only the backend knows. */
  void add(byte @Nullable [] key) {
    if (key == null) {
      addUnknownKeys();
      return;
    }
    long hash = protect(key);
    if (keysMayLeave) {
      segments.add(key, hash);
    }
  }

  /** For a write that may go on without end. A key that does not fit counts as unknown. */
  void addIfRoom(byte @Nullable [] key) {
    add(pending.hasRoom(hold, 1) ? key : null);
  }

  /** Announces a delete. */
  void remove(byte[] key) {
    long hash = protect(key);
    if (keysMayLeave) {
      segments.deleted(key, hash);
    }
  }

  private long protect(byte[] key) {
    long hash = segments.hash(key);
    if (keysMayLeave) {
      pending.hold(hold, hash);
      cache.beginWrite(key, hash);
    } else {
      // Such a gate has no cache.
      segments.kept().add(hash);
    }
    return hash;
  }

  /** Passes lookups through until {@link #keysAdded}. */
  void expectKeys() {
    awaitingKeys = segments.suspend("a write is generating its keys");
    cache.beginBypass();
  }

  void keysAdded() {
    if (awaitingKeys != null) {
      awaitingKeys.run();
      awaitingKeys = null;
      cache.endBypass();
    }
  }

  /** Passes lookups through until this write has ended, and its keys have been found. */
  void addUnknownKeys() {
    if (awaitingEnd == null) {
      awaitingEnd = segments.suspend(KEYS_UNKNOWN);
      cache.beginWriteToAll();
    }
  }

  boolean hasUnknownKeys() {
    return awaitingEnd != null;
  }

  /** Makes another write, which has returned, a part of this one. */
  void absorb(Write part) {
    if (part.awaitingEnd != null || !pending.transfer(part.hold, hold)) {
      addUnknownKeys();
    }
    part.abandon();
  }

  /** Keeps the known keys for good, and out of the cache, as the write may land at any time. */
  void keepKeys() {
    hold.forEach(segments.kept()::add);
  }

  /** Finishes a write that the backend has committed or rolled back. */
  void end() {
    if (awaitingEnd != null) {
      findUnknownKeys.run();
    }
    abandon();
  }

  /** Finishes a write that has changed nothing, or whose keys are protected in another way. */
  void abandon() {
    pending.release(hold);
    cache.endWrites(hold);
    keysAdded();
    if (awaitingEnd != null) {
      cache.endWriteToAll();
      awaitingEnd.run();
      awaitingEnd = null;
    }
  }
}
