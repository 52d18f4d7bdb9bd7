package io.bloomgate.internal.segment;

import io.bloomgate.internal.segment.WriteLocks.Stripe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The current table of segments, and the locks under which writes and rebuilds change it. The
 * documentation of this package says why no lookup then gives a false negative.
 *
 * <p>An add takes only one of the {@link WriteLocks}. All else takes this object's monitor, and
 * then, if it must be ordered against the adds, all of those.
 */
public final class LiveTable {
  private static final int LARGE_FILTER_KEYS = 1 << 18;
  private static final int DELETES_A_SAMPLE = 8;

  /** The table whose epochs and version this one shares, or this one itself. It is locked last. */
  private final LiveTable leader;

  private final WriteLocks locks = new WriteLocks();
  private final List<PassThroughReason> passThroughReasons = new ArrayList<>();

  /** The bytes of all writes but the adds. */
  private final LongAdder otherBytes = new LongAdder();

  private final DeletedRanges deletedRanges = new DeletedRanges();
  private final SegmentTable withoutFilters = SegmentTable.unscanned();
  private final AtomicBoolean filled = new AtomicBoolean();
  private boolean closed;
  private @Nullable String whyStopped;
  private volatile SegmentTable table;
  private volatile long version;

  private volatile SegmentTable forLookups;

  /** A class and no record, since two reasons with the same text must be told apart. */
  private static final class PassThroughReason {
    final String text;

    PassThroughReason(String text) {
      this.text = text;
    }
  }

  /** With a {@code leader}, all writes to this table must run within an epoch of that one. */
  public LiveTable(SegmentTable initial, @Nullable LiveTable leader) {
    this.leader = leader == null ? this : leader;
    this.table = initial;
    this.forLookups = initial;
  }

  public SegmentTable table() {
    return table;
  }

  /** Returns the table, or one without filters while lookups must pass through. */
  public SegmentTable forLookups() {
    return forLookups;
  }

  /**
   * Returns a number that each new table raises, once that table is in use. So do those of the
   * leader and its other followers.
   */
  public long version() {
    return leader.version;
  }

  /** Returns how many keys have been added, overwrites included. */
  public long adds() {
    return locks.sum(stripe -> stripe.adds);
  }

  /** Returns the bytes of all writes, deletes included. Every write raises it. */
  public long bytesWritten() {
    return locks.sum(stripe -> stripe.bytes) + otherBytes.sum();
  }

  public void countWritten(long bytes) {
    otherBytes.add(bytes);
  }

  public DeletedRanges deletedRanges() {
    return deletedRanges;
  }

  /** Begins a write that later rebuilds wait for. */
  public WriteEpoch beginWrite() {
    Stripe stripe = locks.stripe((int) Thread.currentThread().getId());
    synchronized (stripe) {
      return stripe.epoch.begin();
    }
  }

  /**
   * Adds a key before the backend can show it. With {@code begins}, it also begins a write, and
   * returns its epoch.
   */
  public @Nullable WriteEpoch add(byte[] key, long hash, int valueBytes, boolean begins) {
    while (true) {
      SegmentTable current = table;
      Segment segment = current.route(key);
      Stripe stripe = locks.stripe(segment.bits == null ? (int) hash : segment.bits.blockOf(hash));
      synchronized (stripe) {
        // Another table may have another filter, and so need another stripe.
        if (current == table) {
          addLocked(stripe, segment, key, hash, valueBytes);
          return begins ? stripe.epoch.begin() : null;
        }
      }
    }
  }

  /** As {@link #add} for the first {@code count} keys, whose cache misses overlap. */
  public void addAll(byte[][] keys, long[] hashes, int count, int valueBytes) {
    SegmentTable current = table;
    int[] indexes = new int[count];
    for (int i = 0; i < count; i++) {
      indexes[i] = current.indexOf(keys[i]);
    }
    // A loop that does nothing else has the most misses under way at once.
    for (int i = 0; i < count; i++) {
      current.prefetch(indexes[i], hashes[i]);
    }
    for (int i = 0; i < count; i++) {
      add(keys[i], hashes[i], valueBytes, false);
    }
  }

  private void addLocked(Stripe stripe, Segment segment, byte[] key, long hash, int valueBytes) {
    if (segment.log != null) {
      segment.log.record(key, hash);
    }
    long bytes = (long) key.length + valueBytes + ScanCost.ENTRY_BYTES;
    stripe.adds++;
    stripe.bytes += bytes;
    // A key that sets no new bit is most likely an overwrite, and is not counted. That does not
    // hold in an overfull filter, where many new keys set none, so there every key counts.
    if ((segment.bits == null
            || segment.bits.addExclusively(hash)
            || segment.keys() > segment.capacity)
        && segment.countAdd(key, bytes)) {
      filled.set(true);
    }
  }

  /**
   * Returns whether an add has filled a filter, or nearly, since this last said so. Upkeep should
   * then not wait for its next look.
   */
  public boolean takeFilled() {
    return filled.get() && filled.getAndSet(false);
  }

  /**
   * Counts a key that has left the backend. The count is only a hint, so this takes no lock. Asking
   * a large filter whether it had the key is a cache miss, so there only a sample is counted.
   */
  public void deleted(byte[] key, long hash) {
    SegmentTable current = table;
    int index = current.indexOf(key);
    Segment segment = current.segment(index);
    int weight = segment.keys() < LARGE_FILTER_KEYS ? 1 : DELETES_A_SAMPLE;
    // The hash alone would always or never pick a hot key, and the count alone a key of a cycle.
    if (((segment.deletesSeen++ ^ hash) & (weight - 1)) == 0 && current.mightContain(index, hash)) {
      segment.deleted.add(weight);
      otherBytes.add(weight * ((long) key.length + ScanCost.ENTRY_BYTES));
    }
  }

  /** As {@link #deleted}, for a range. Returns true if upkeep should not wait for its next look. */
  public synchronized boolean rangeDeleted(byte[] from, byte[] to) {
    otherBytes.add((long) from.length + to.length + ScanCost.ENTRY_BYTES);
    for (Segment segment : table.overlapping(from, to)) {
      segment.rangeDeletes++;
      segment.awaitsEstimate = true;
    }
    return deletedRanges.add(from, to);
  }

  /** Runs the action while no add is in progress, and the table cannot change. */
  synchronized <T> T exclusively(Supplier<T> action) {
    return locks.withAll(action);
  }

  /** Closes the current epochs. Returns every closed one that still has writes going on. */
  List<WriteEpoch> closeEpochs() {
    return leader.locks.closeEpochs();
  }

  /** Replaces the table, unless it is no longer {@code expected} or the gate is closed. */
  public synchronized boolean replace(SegmentTable expected, SegmentTable next) {
    if (closed || table != expected) {
      return false;
    }
    install(next);
    return true;
  }

  /** Drops every filter. A rebuild that has begun then finds its table gone, and gives up. */
  public synchronized void invalidate() {
    otherBytes.add(ScanCost.ENTRY_BYTES);
    install(SegmentTable.unscanned());
  }

  private synchronized void install(SegmentTable next) {
    exclusively(() -> table = next);
    updateLookups();
    leader.raiseVersion();
  }

  private synchronized void raiseVersion() {
    version = version + 1;
  }

  /** Passes everything through until the result is run, which may be done more than once. */
  public synchronized Runnable passThrough(String why) {
    PassThroughReason reason = new PassThroughReason(why);
    // Made first: if this runs out of memory, nothing has begun that nobody could end.
    Runnable resume = () -> resume(reason);
    passThroughReasons.add(reason);
    updateLookups();
    return resume;
  }

  private synchronized void resume(PassThroughReason reason) {
    passThroughReasons.remove(reason);
    updateLookups();
  }

  /** Passes everything through for good. Returns false if it did already. Allocates nothing. */
  public synchronized boolean stop(String why) {
    boolean first = whyStopped == null;
    if (first) {
      whyStopped = why;
      updateLookups();
    }
    return first;
  }

  /** Returns the reason given to {@link #stop} or {@link #passThrough}, or null if none holds. */
  public synchronized @Nullable String whyPassingThrough() {
    return whyStopped != null || passThroughReasons.isEmpty()
        ? whyStopped
        : passThroughReasons.get(0).text;
  }

  /** Returns the table if it can be relied on now, or else one without filters. */
  public synchronized SegmentTable trusted() {
    return whyPassingThrough() == null ? table : withoutFilters;
  }

  /**
   * Passes lookups through and refuses new tables. Writes still reach the filters, so that those
   * can be saved.
   */
  public synchronized void close() {
    closed = true;
    updateLookups();
  }

  private void updateLookups() {
    forLookups = closed ? withoutFilters : trusted();
  }
}
