package io.bloomgate.dao;

import io.bloomgate.internal.Segments;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One write, or one transaction's writes, from before the backend can show a key until it has
 * ended. Used by one thread at a time.
 */
final class Write {
  private static final String KEYS_UNKNOWN = "a write of unknown keys has not ended";
  private static final String NO_END =
      "a write of unknown keys, or a failed one of generated keys, may commit at any time; declare"
          + " autoCommit(), or make such writes within Gate.transaction()";

  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final Runnable findUnknownKeys;
  private final Consumer<String> giveUp;
  private final PendingKeys.Hold hold = new PendingKeys.Hold();

  /** Set while lookups pass through for keys that are about to become known. */
  private @Nullable Runnable awaitingKeys;

  /** Set while lookups pass through for keys that only a scan or a feed can find. */
  private @Nullable Runnable awaitingEnd;

  /**
   * {@code findUnknownKeys} has a scan or the feed find those that are committed. {@code giveUp}
   * opens the gate for good, for unknown keys that may land at any time.
   */
  Write(
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      Runnable findUnknownKeys,
      Consumer<String> giveUp) {
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.findUnknownKeys = findUnknownKeys;
    this.giveUp = giveUp;
  }

  void add(byte[] key) {
    long hash = segments.hash(key);
    pending.hold(hold, hash);
    cache.beginWrite(key, hash);
    segments.add(key, hash);
  }

  /** For a write that may go on without end. A key that does not fit counts as unknown. */
  void addIfRoom(byte[] key) {
    if (pending.hasRoom(hold, 1)) {
      add(key);
    } else {
      addUnknownKeys();
    }
  }

  /** Announces a delete. The key may leave the filter only if no unmarked transaction needs it. */
  void remove(byte[] key, boolean mayLeave) {
    long hash = segments.hash(key);
    pending.hold(hold, hash);
    cache.beginWrite(key, hash);
    if (mayLeave) {
      segments.deleted(key, hash);
    } else {
      pending.keepForGood(hash);
    }
  }

  /** Passes lookups through until {@link #keysAdded}. */
  void expectKeys() {
    cache.beginBypass();
    awaitingKeys = segments.suspend("a write is generating its keys");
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
      cache.beginWriteToAll();
      awaitingEnd = segments.suspend(KEYS_UNKNOWN);
    }
  }

  /** Makes another write, which has returned, a part of this one. */
  void absorb(Write part) {
    if (part.awaitingEnd != null || !pending.transfer(part.hold, hold)) {
      addUnknownKeys();
    }
    part.release(true);
  }

  /** Finishes. {@code ended} says whether the backend is known to have committed or rolled back. */
  void end(boolean ended) {
    if (awaitingEnd != null) {
      if (ended) {
        findUnknownKeys.run();
      } else {
        giveUp.accept(NO_END);
      }
    }
    release(ended);
  }

  /** Finishes a write that is known to have changed nothing. */
  void abandon() {
    release(true);
  }

  private void release(boolean ended) {
    pending.release(hold, ended);
    cache.endWrites(hold, ended);
    keysAdded();
    if (awaitingEnd != null) {
      cache.endWriteToAll();
      awaitingEnd.run();
      awaitingEnd = null;
    }
  }

  boolean hasUnknownKeys() {
    return awaitingEnd != null;
  }
}
