package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.Segment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * A limit on the filter memory of one or more gates. Every filter is reserved here before it is
 * allocated.
 *
 * <p>The filters in use stay within the limit, with two brief exceptions. A rebuild holds its new
 * filter beside the one that it replaces, in memory of the {@link #workspace}. And {@link KeptKeys}
 * may grow before another filter has made room.
 *
 * <p>When the gates want more than the limit, {@link BudgetAllocation} divides it by each segment's
 * demand, which only a {@link DemandReview} changes. Between two changes the shares stand still, so
 * the rebuilds that move memory come to an end. An idle gate has nothing to pay for such a rebuild
 * with, so the lookups that any gate has wasted may pay in its place.
 */
public final class FilterBudget {
  /** The default, which all gates in the JVM share. */
  public static final FilterBudget SHARED = new FilterBudget(HeapShares.FILTERS);

  /** What {@link #reserve} gives if the new filter fits only once the old one is gone. */
  static final long NO_ROOM_FOR_BOTH = -1;

  private final long limit;
  private final MemoryPool workspace;
  private final DemandReview reviews = new DemandReview();

  /** Each gate, with the bytes reserved for a filter that it has yet to publish. */
  private final Map<Upkeep, Long> members = new WeakHashMap<>();

  /** The bytes reserved for filters that are being loaded, or filled with keys to keep. */
  private long reservedOtherwise;

  private long lastMemberNumber;

  // Both are counted only while memory is short.
  private final AtomicLong wastedLookups = new AtomicLong();
  private final LongAdder wastedNanos = new LongAdder();

  /** The wasted lookups at which the next review is due, or the maximum if memory is not short. */
  private volatile long reviewAfter = Long.MAX_VALUE;

  public FilterBudget(long bytes) {
    this(bytes, HeapShares.WORKSPACE);
  }

  public FilterBudget(long bytes, MemoryPool workspace) {
    if (bytes < 0) {
      throw new IllegalArgumentException("The filter budget cannot be negative: " + bytes);
    }
    this.limit = bytes;
    this.workspace = workspace;
  }

  /** Returns the memory for what rebuilds hold while they run. */
  MemoryPool workspace() {
    return workspace;
  }

  /** Returns a number for a new member, which is higher than any before. */
  synchronized long nextMemberNumber() {
    return ++lastMemberNumber;
  }

  synchronized void join(Upkeep member) {
    members.put(member, 0L);
  }

  /** Returns the members, the oldest first, so that the same events have the same outcome. */
  private synchronized List<Upkeep> inOrder() {
    List<Upkeep> all = new ArrayList<>(members.keySet());
    all.sort(Comparator.comparingLong(member -> member.number));
    return all;
  }

  void leave(Upkeep member) {
    synchronized (this) {
      members.remove(member);
    }
    changed();
  }

  /** Returns the bytes that are neither in use nor reserved. */
  public synchronized long free() {
    long free = limit - bytesInUse() - reservedOtherwise;
    for (long reserved : members.values()) {
      free -= reserved;
    }
    return free;
  }

  private synchronized long bytesInUse() {
    long bytes = keptBytes();
    for (Upkeep member : members.keySet()) {
      bytes += member.live.table().filterBytes();
    }
    return bytes;
  }

  private synchronized long keptBytes() {
    long bytes = 0;
    for (Upkeep member : members.keySet()) {
      bytes += member.kept().sizeInBytes();
    }
    return bytes;
  }

  /** Reserves all the bytes or none, for a filter that is being loaded. See {@link #release}. */
  public synchronized boolean tryReserve(long bytes) {
    boolean fits = bytes <= free();
    reservedOtherwise += fits ? bytes : 0;
    return fits;
  }

  /**
   * Reserves up to {@code wanted} bytes for a new filter of {@link KeptKeys}, and returns how many.
   *
   * <p>Kept keys cannot be scanned again, so a filter of theirs that is too small stays so. They
   * may therefore take up to half of the budget at once, and the other filters shrink afterwards.
   * Beyond that they get what is free, less a little: a segment with no filter at all would pass
   * every lookup through.
   */
  synchronized long reserveForKeptKeys(long wanted) {
    long room = Math.max(free() - limit / 64, limit / 2 - keptBytes() - reservedOtherwise);
    long granted = Math.max(0, Math.min(wanted, room));
    reservedOtherwise += granted;
    return granted;
  }

  /** Ends one of those two reservations: its filter is now a member's, or never will be. */
  public synchronized void release(long bytes) {
    reservedOtherwise -= bytes;
  }

  /**
   * Reserves up to {@code wanted} bytes for a rebuild's filter, and returns how many. The {@code
   * replaced} bytes of the old filter count as free, as they will be once the new one is published.
   * Until then {@code beside} stands in for them, if it can.
   */
  synchronized long reserve(
      Upkeep member, long wanted, long replaced, MemoryPool.Reservation beside) {
    long free = free();
    long granted = Math.max(0, Math.min(wanted, free + replaced));
    long borrowed = Math.min(granted, replaced);
    if (!beside.tryGrow(borrowed)) {
      borrowed = Math.max(0, granted - Math.max(0, free));
      if (!beside.tryGrow(borrowed)) {
        return NO_ROOM_FOR_BOTH;
      }
    }
    members.replace(member, granted - borrowed);
    return granted;
  }

  /** Ends the member's reservation: its filter is now in its table, or never will be. */
  synchronized void endReservations(Upkeep member) {
    members.replace(member, 0L);
  }

  /** Counts a lookup that more memory might have saved. Returns whether a review has become due. */
  boolean countWastedLookup(long nanos) {
    long threshold = reviewAfter;
    if (threshold == Long.MAX_VALUE) {
      return false;
    }
    wastedNanos.add(nanos);
    return wastedLookups.incrementAndGet() == threshold;
  }

  boolean isReviewDue() {
    return wastedLookups.get() >= reviewAfter;
  }

  /**
   * Pays for a scan that moves memory, if the lookups wasted for lack of it have cost twice as
   * much.
   */
  synchronized boolean tryPay(long scanNanos) {
    if (bytesInUse() > limit || members.keySet().stream().anyMatch(Upkeep::isAwaited)) {
      return true;
    }
    boolean covered = wastedNanos.sum() > 2 * scanNanos;
    wastedNanos.add(covered ? -2 * scanNanos : 0);
    return covered;
  }

  /** Wakes every member to look at its share again, if memory is short. */
  void changed() {
    List<Upkeep> toWake;
    synchronized (this) {
      boolean enough = reviewAfter == Long.MAX_VALUE && free() >= 0;
      toWake = enough ? List.of() : inOrder();
    }
    toWake.forEach(Upkeep::wake);
  }

  /** Divides the memory among the segments as they are now, after a review if one is due. */
  BudgetAllocation allocate() {
    BudgetAllocation allocation;
    boolean wakeAll;
    synchronized (this) {
      List<Upkeep> gates = inOrder();
      List<Segment> segments = new ArrayList<>();
      gates.forEach(member -> segments.addAll(member.live.table().segments()));
      boolean wasShort = reviewAfter != Long.MAX_VALUE;
      boolean review = isReviewDue();
      if (review) {
        reviews.review(segments);
      }
      List<BudgetAllocation.Claim> claims = new ArrayList<>();
      for (Upkeep member : gates) {
        member
            .live
            .table()
            .segments()
            .forEach(segment -> claims.add(BudgetAllocation.Claim.of(segment, member.policy)));
      }
      allocation = new BudgetAllocation(claims, Math.max(0, limit - keptBytes()), free());
      if (review || !allocation.isShort()) {
        wastedLookups.set(0);
      }
      long keys = segments.stream().mapToLong(Segment::liveKeys).sum();
      reviewAfter =
          allocation.isShort()
              ? Math.max(wastedLookups.get() + 1, reviews.distance(segments.size(), keys))
              : Long.MAX_VALUE;
      // After any review, a move that was not paid for may now be.
      wakeAll = review || (allocation.isShort() && !wasShort);
    }
    if (wakeAll) {
      changed();
    }
    return allocation;
  }
}
