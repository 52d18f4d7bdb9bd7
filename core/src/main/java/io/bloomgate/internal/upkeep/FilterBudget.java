package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.Segment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A limit on the filter memory of one or more gates.
 *
 * <p>The filters in use stay within the limit, with two brief exceptions. A rebuild holds its new
 * filter beside the one that it replaces, and {@link KeptKeys} may grow before another filter has
 * made room.
 *
 * <p>When the gates want more than the limit, {@link BudgetAllocation} divides it by each segment's
 * demand. That demand is brought up to date only at a <i>review</i>, which comes after a number of
 * lookups that more memory might have saved. Between two reviews the shares stand still, so the
 * rebuilds that move memory come to an end.
 */
public final class FilterBudget {
  /** The default, which all gates in the JVM share: a quarter of the heap. */
  public static final FilterBudget SHARED = new FilterBudget(Runtime.getRuntime().maxMemory() / 4);

  private final long limit;

  /** Each gate, with the bytes reserved for a filter that it has yet to publish. */
  private final Map<Upkeep, Long> members = new WeakHashMap<>();

  private final AtomicLong wastedLookups = new AtomicLong();

  /** The wasted lookups at which the next review is due, or the maximum if memory is not short. */
  private volatile long reviewAfter = Long.MAX_VALUE;

  public FilterBudget(long bytes) {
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

  /** Returns the bytes that are neither in use nor reserved. */
  public synchronized long free() {
    long free = limit;
    for (Map.Entry<Upkeep, Long> member : members.entrySet()) {
      free -= member.getKey().live.table().filterBytes() + member.getValue();
    }
    return free - keptBytes();
  }

  private synchronized long keptBytes() {
    long bytes = 0;
    for (Upkeep member : members.keySet()) {
      bytes += member.kept().sizeInBytes();
    }
    return bytes;
  }

  /**
   * Returns the most that a new filter of {@link KeptKeys} may take.
   *
   * <p>Kept keys cannot be scanned again, so a filter of theirs that is too small stays so. They
   * may therefore take up to half of the budget at once, and the other filters shrink afterwards.
   * Beyond that they get what is free, less a little: a segment with no filter at all would pass
   * every lookup through.
   */
  synchronized long roomForKeptKeys() {
    return Math.max(0, Math.max(free() - limit / 64, limit / 2 - keptBytes()));
  }

  /**
   * Reserves up to {@code wanted} bytes for a new filter, and returns how many. The {@code
   * replaced} bytes of the old filter count as free, as they will be once the new one is published.
   */
  synchronized long reserve(Upkeep member, long wanted, long replaced) {
    long granted = Math.max(0, Math.min(wanted, free() + replaced));
    members.computeIfPresent(member, (m, reserved) -> reserved + Math.max(0, granted - replaced));
    return granted;
  }

  /** Ends the member's reservations: their filters are now in its table, or never will be. */
  synchronized void endReservations(Upkeep member) {
    members.replace(member, 0L);
  }

  /** Counts a lookup that more memory might have saved. Returns whether a review is now due. */
  boolean countWastedLookup() {
    long threshold = reviewAfter;
    return threshold != Long.MAX_VALUE && wastedLookups.incrementAndGet() == threshold;
  }

  /** Wakes every member to look at its share again, if memory is short. */
  void changed() {
    Set<Upkeep> toWake;
    synchronized (this) {
      boolean enough = reviewAfter == Long.MAX_VALUE && free() >= 0;
      toWake = enough ? Collections.emptySet() : Set.copyOf(members.keySet());
    }
    toWake.forEach(Upkeep::wake);
  }

  /** Divides the memory among the segments as they are now, after a review if one is due. */
  BudgetAllocation allocate() {
    BudgetAllocation allocation;
    boolean review;
    synchronized (this) {
      review = wastedLookups.get() >= reviewAfter;
      List<BudgetAllocation.Claim> claims = new ArrayList<>();
      long keys = 0;
      for (Upkeep member : members.keySet()) {
        for (Segment segment : member.live.table().segments()) {
          if (review) {
            segment.stats().reviewDemand();
          }
          claims.add(BudgetAllocation.Claim.of(segment, member.policy));
          keys += segment.liveKeys();
        }
      }
      allocation = new BudgetAllocation(claims, Math.max(0, limit - keptBytes()), free());
      if (review || !allocation.isShort()) {
        wastedLookups.set(0);
      }
      reviewAfter =
          allocation.isShort()
              ? Math.max(wastedLookups.get() + 1, Math.max(256, keys / 128))
              : Long.MAX_VALUE;
    }
    if (review) {
      changed();
    }
    return allocation;
  }
}
