package io.bloomgate.dao;

import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * The hashes that a new filter needs although a scan may not see their keys.
 *
 * <p><b>Why no rebuild misses a write in an open transaction.</b> A write comes here first, and
 * then goes to the segments. A rebuild starts its log of writes first, and then takes a {@link
 * Census} here. So a write is in the census, or in the log, or was forgotten before the scan began.
 * It is forgotten only when it is known to have ended, or when a scan that began after it returned
 * has seen its key.
 *
 * <p>A key can also be seen because an older row has it. That row's delete then brings the key back
 * here for good, which also serves readers whose snapshot is older than the delete.
 *
 * <p>When the sets reach their limit, they are poured into one filter of a fixed size, which every
 * "absent" answer consults from then on. That costs false positives, and loses no key.
 */
final class PendingKeys {
  /** At up to 21 bytes a hash, the sets stay within a twelfth of the heap. */
  static final int DEFAULT_LIMIT = (int) Math.min(1 << 24, Runtime.getRuntime().maxMemory() / 256);

  private final String name;
  private final int limit;
  private final Runnable sweep;
  private final LazyFilter overflow;

  // Guarded by this.
  private final Set<Hold> holds = new HashSet<>();
  private LongSet unconfirmed = new LongSet();
  private LongSet deleted = new LongSet();
  private long sinceCensus;

  /** The hashes of one write whose end will be reported. Changed only under the lock. */
  static final class Hold {
    private long[] hashes = new long[1];
    private int size;

    private void append(long hash) {
      if (size == hashes.length) {
        hashes = Arrays.copyOf(hashes, 2 * size);
      }
      hashes[size++] = hash;
    }

    /** For the owner, once nothing adds to the hold any more. */
    void forEach(LongConsumer action) {
      for (int i = 0; i < size; i++) {
        action.accept(hashes[i]);
      }
    }
  }

  /** {@code sweep} asks for a scan, which lets committed keys be forgotten. It must not block. */
  PendingKeys(String name, int limit, Runnable sweep) {
    this.name = name;
    this.limit = limit;
    this.sweep = sweep;
    this.overflow = new LazyFilter(4L * limit);
  }

  synchronized void hold(Hold hold, long hash) {
    if (hold.size == 0) {
      holds.add(hold);
    }
    hold.append(hash);
  }

  /** For the hold's owner. */
  boolean hasRoom(Hold hold, int hashes) {
    return hashes <= limit - hold.size;
  }

  /** Moves the hashes to another hold. Does nothing, and returns false, if they do not fit. */
  synchronized boolean transfer(Hold from, Hold to) {
    if (!hasRoom(to, from.size)) {
      return false;
    }
    from.forEach(hash -> hold(to, hash));
    holds.remove(from);
    from.size = 0;
    return true;
  }

  /** Ends a hold. Unless its write is known to have ended, the keys wait for a scan to see them. */
  synchronized void release(Hold hold, boolean ended) {
    holds.remove(hold);
    if (!ended) {
      hold.forEach(this::keepUntilSeen);
    }
  }

  synchronized void keepUntilSeen(long hash) {
    if (!deleted.contains(hash) && unconfirmed.add(hash)) {
      if (++sinceCensus == Math.max(1, limit / 4)) {
        sweep.run();
      }
      bound();
    }
  }

  synchronized void keepForGood(long hash) {
    deleted.add(hash);
    bound();
  }

  private void bound() {
    if (size() < limit) {
      return;
    }
    if (overflow.sizeInBytes() == 0) {
      Gate.LOG.log(
          Level.WARNING,
          name
              + ": too many written keys are deleted, rolled back or not yet seen by a scan, so"
              + " more absent lookups will reach the backend; answers stay right. To avoid this,"
              + " declare autoCommit() and mark transactions with Gate.transaction()");
    }
    unconfirmed.forEach(overflow::add);
    deleted.forEach(overflow::add);
    unconfirmed = new LongSet();
    deleted = new LongSet();
  }

  /** Returns the number of hashes whose end nobody will report, besides those in a census. */
  synchronized int size() {
    return unconfirmed.size() + deleted.size();
  }

  synchronized boolean wantsSweep() {
    return sinceCensus >= limit / 4;
  }

  /** Returns whether the key may be one that the filters have been rebuilt without. */
  boolean overflowed(long hash) {
    return overflow.mightContain(hash);
  }

  /** Call before the scan starts, one scan at a time. */
  synchronized Census census() {
    Hold held = new Hold();
    holds.forEach(hold -> hold.forEach(held::append));
    Census census = new Census(held, unconfirmed);
    unconfirmed = new LongSet();
    sinceCensus = 0;
    return census;
  }

  /** What was pending when one scan began. Not thread-safe. */
  final class Census implements AutoCloseable {
    private final Hold missed;
    private final LongSet unseen;

    private Census(Hold held, LongSet unseen) {
      this.missed = held;
      this.unseen = unseen;
    }

    void seen(long hash) {
      unseen.remove(hash);
    }

    /** Gives every hash that the finished scan may lack. */
    void forEachMissed(LongConsumer action) {
      // Taken last, as a delete that the scan ran into was recorded before the scan ended.
      synchronized (PendingKeys.this) {
        deleted.forEach(missed::append);
      }
      missed.forEach(action);
      unseen.forEach(action);
    }

    @Override
    public void close() {
      synchronized (PendingKeys.this) {
        unseen.forEach(
            hash -> {
              unconfirmed.add(hash);
              bound();
            });
      }
    }
  }
}
