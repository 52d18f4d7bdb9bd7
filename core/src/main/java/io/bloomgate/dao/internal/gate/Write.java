package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.Segments;
import org.jspecify.annotations.Nullable;

/**
 * One write, or one transaction's writes, from before the backend can show a key until it has
 * ended. Used by one thread at a time.
 *
 * <p>Each step protects the keys in a new way before it gives up the old one. So whatever is thrown
 * halfway leaves a key held for too long, or lookups passing through, and never a key lost.
 */
public final class Write {
  private static final String KEYS_UNKNOWN = "a write of unknown keys has not ended";

  private final Segments segments;
  private final PendingKeys pending;
  private final ValueCache cache;
  private final Runnable findUnknownKeys;

  /**
   * Whether the gate learns of the end of every transaction, so that a key can be let go after its
   * write. If not, every key is kept for good at once.
   */
  private final boolean autoCommit;

  private final PendingKeys.WriteKeys keys = new PendingKeys.WriteKeys();

  /** Set while lookups pass through for keys that are about to become known. */
  private @Nullable Runnable resumeWhenKeysAreAdded;

  /** Set while lookups pass through for keys that only a scan or a feed can find. */
  private @Nullable Runnable resumeAtEnd;

  /** Set while the cache is closed for rows whose keys are not known, but are in the filter. */
  private boolean changesAnyRow;

  /** {@code findUnknownKeys} has a scan or the feed find those that are committed. */
  Write(
      Segments segments,
      PendingKeys pending,
      ValueCache cache,
      Runnable findUnknownKeys,
      boolean autoCommit) {
    this.segments = segments;
    this.pending = pending;
    this.cache = cache;
    this.findUnknownKeys = findUnknownKeys;
    this.autoCommit = autoCommit;
  }

  /** Announces an insert or an update. Null stands for a key that only the backend knows. */
  void add(byte @Nullable [] key) {
    if (key == null) {
      addUnknownKeys();
      return;
    }
    long hash = segments.hash(key);
    if (protect(key, hash)) {
      segments.add(key, hash);
    }
  }

  /** For a write that may go on without end. A key that does not fit counts as unknown. */
  public void addIfRoom(byte @Nullable [] key) {
    add(pending.isWithinLimit(keys, 1) ? key : null);
  }

  /** Announces a delete. */
  void remove(byte[] key) {
    long hash = segments.hash(key);
    if (protect(key, hash)) {
      segments.deleted(key, hash);
    }
  }

  /**
   * Keeps the key in every future filter, and out of the cache, for as long as the write lasts. If
   * there is no memory for that, the key counts as unknown. Returns whether it is a pending key.
   */
  private boolean protect(byte[] key, long hash) {
    if (!autoCommit) {
      // Such a gate has no cache.
      segments.kept().add(hash);
      return false;
    }
    if (!pending.tryAdd(keys, hash)) {
      addUnknownKeys();
      return false;
    }
    cache.beginWrite(key, hash);
    return true;
  }

  /** Passes lookups through until {@link #keysAdded}. */
  public void expectKeys() {
    resumeWhenKeysAreAdded = segments.passThrough("a write is generating its keys");
    cache.beginBypass();
  }

  public void keysAdded() {
    if (resumeWhenKeysAreAdded != null) {
      resumeWhenKeysAreAdded.run();
      resumeWhenKeysAreAdded = null;
      cache.endBypass();
    }
  }

  /** Passes lookups through until this write has ended, and its keys have been found. */
  public void addUnknownKeys() {
    if (resumeAtEnd == null) {
      resumeAtEnd = segments.passThrough(KEYS_UNKNOWN);
      cache.beginWriteToAll();
    }
  }

  /** Announces an update or delete that adds no key, and whose rows are not known. */
  void changeAnyRow() {
    if (!changesAnyRow) {
      cache.beginWriteToAll();
      changesAnyRow = true;
    }
  }

  boolean changesAnyRow() {
    return changesAnyRow;
  }

  boolean hasUnknownKeys() {
    return resumeAtEnd != null;
  }

  /** Makes another write, which has returned, a part of this one. */
  void absorb(Write part) {
    if (part.resumeAtEnd != null || !pending.transfer(part.keys, keys)) {
      addUnknownKeys();
    }
    if (part.changesAnyRow) {
      changeAnyRow();
    }
    part.release();
  }

  /** Keeps the known keys for good, and out of the cache, as the write may land at any time. */
  void keepKeys() {
    keys.forEach(segments.kept()::add);
  }

  /** Finishes a write that the backend has committed or rolled back. */
  public void end() {
    if (resumeAtEnd != null) {
      findUnknownKeys.run();
    }
    release();
  }

  /** Finishes a write that has changed nothing, or whose keys are protected in another way. */
  public void release() {
    cache.endWrites(keys);
    pending.release(keys);
    keysAdded();
    if (changesAnyRow) {
      changesAnyRow = false;
      cache.endWriteToAll();
    }
    if (resumeAtEnd != null) {
      cache.endWriteToAll();
      resumeAtEnd.run();
      resumeAtEnd = null;
    }
  }
}
