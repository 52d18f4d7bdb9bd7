package io.bloomgate.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A limit on the filter memory of one or more gates. The filters in use never exceed it; a rebuild
 * briefly holds a new filter beside the one that it replaces, and {@link KeptKeys} may grow before
 * another filter has made room.
 */
public final class Budget {
  /** The default, which all gates in the JVM share: a quarter of the heap. */
  public static final Budget SHARED = new Budget(Runtime.getRuntime().maxMemory() / 4);

  private final long limit;

  /** Each gate, with the bytes promised to a filter that it has yet to publish. */
  private final Map<Upkeep, Long> members = new WeakHashMap<>();

  private final AtomicLong wasted = new AtomicLong();
  private volatile long reviewAfter = Long.MAX_VALUE;

  public Budget(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("The filter budget cannot be negative: " + bytes);
    }
    this.limit = bytes;
  }

  synchronized void join(Upkeep member) {
    members.put(member, 0L);
  }

  void leave(Upkeep member) {
    synchronized (this) {
      members.remove(member);
    }
    changed();
  }

  /** Returns the bytes that are neither in use nor promised. */
  synchronized long free() {
    long free = limit;
    for (Map.Entry<Upkeep, Long> member : members.entrySet()) {
      free -= member.getKey().table().filterBytes() + member.getValue();
    }
    return free - keptBytes();
  }

  private synchronized long keptBytes() {
    long bytes = 0;
    for (Upkeep member : members.keySet()) {
      bytes += member.kept.sizeInBytes();
    }
    return bytes;
  }

  /**
   * Returns the most that a new filter of {@link KeptKeys} may take. An overfull one could never be
   * rebuilt, so up to half of the budget it need not wait for the other filters to shrink. It
   * leaves a little for those, as a segment with no filter at all passes every lookup through.
   */
  synchronized long roomForKeptKeys() {
    return Math.max(0, Math.max(free() - limit / 64, limit / 2 - keptBytes()));
  }

  /** Promises up to {@code wanted} bytes, of which {@code replaced} come free on publishing. */
  synchronized long reserve(Upkeep member, long wanted, long replaced) {
    long granted = Math.max(0, Math.min(wanted, free() + replaced));
    members.computeIfPresent(member, (m, promised) -> promised + Math.max(0, granted - replaced));
    return granted;
  }

  /** Ends the member's promises: their filters are now in its table, or never will be. */
  synchronized void settle(Upkeep member) {
    members.replace(member, 0L);
  }

  /** Counts a lookup that more memory might have saved. Returns whether a review is now due. */
  boolean wasted() {
    long threshold = reviewAfter;
    return threshold != Long.MAX_VALUE && wasted.incrementAndGet() == threshold;
  }

  /** Has every member look at its share again, if memory is short. */
  void changed() {
    Set<Upkeep> toWake;
    synchronized (this) {
      boolean enough = reviewAfter == Long.MAX_VALUE && free() >= 0;
      toWake = enough ? Collections.emptySet() : Set.copyOf(members.keySet());
    }
    toWake.forEach(Upkeep::wake);
  }

  /** Shares the memory out. Demand changes only at a review, so between reviews shares settle. */
  Shares share() {
    Shares shares;
    boolean review;
    synchronized (this) {
      review = wasted.get() >= reviewAfter;
      List<Shares.Claim> claims = new ArrayList<>();
      long keys = 0;
      for (Upkeep member : members.keySet()) {
        for (Segment segment : member.table().segments()) {
          if (review) {
            segment.observed.review();
          }
          claims.add(Shares.Claim.of(segment, member.policy));
          keys += segment.liveKeys();
        }
      }
      shares = new Shares(claims, Math.max(0, limit - keptBytes()), free());
      if (review || !shares.isShort()) {
        wasted.set(0);
      }
      reviewAfter =
          shares.isShort() ? Math.max(wasted.get() + 1, Math.max(256, keys / 128)) : Long.MAX_VALUE;
    }
    if (review) {
      changed();
    }
    return shares;
  }
}
