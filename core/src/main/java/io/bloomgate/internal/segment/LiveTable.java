package io.bloomgate.internal.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The current table of segments, and the lock under which writes and rebuilds change it. The
 * documentation of this package says why no lookup then gives a false negative.
 */
public final class LiveTable {

  /** The table whose epochs and version this one shares, or this one itself. It is locked last. */
  private final LiveTable leader;

  private final List<WriteEpoch> closedEpochs = new ArrayList<>();
  private final List<PassThroughReason> passThroughReasons = new ArrayList<>();
  private final LongAdder deletedBytes = new LongAdder();
  private final DeletedRanges deletedRanges = new DeletedRanges();
  private final SegmentTable withoutFilters = SegmentTable.unscanned();
  private WriteEpoch epoch = new WriteEpoch();
  private long adds;
  private long bytesWritten;
  private boolean closed;
  private @Nullable String whyStopped;
  private volatile SegmentTable table;
  private volatile long version;

  /**
   * Padding. Writers lock this object, which changes its header. The JVM lays longs out before
   * references, so these put the field that every lookup reads on another cache line.
   */
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long pad1, pad2, pad3, pad4, pad5, pad6, pad7;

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
  public synchronized long adds() {
    return adds;
  }

  /** Returns the bytes of all writes, deletes included. Every write raises it. */
  public synchronized long bytesWritten() {
    return bytesWritten + deletedBytes.sum();
  }

  public synchronized void countWritten(long bytes) {
    bytesWritten += bytes;
  }

  public DeletedRanges deletedRanges() {
    return deletedRanges;
  }

  /** Begins a write that later rebuilds wait for. */
  public synchronized WriteEpoch beginWrite() {
    epoch.begun++;
    return epoch;
  }

  /**
   * Adds a key before the backend can show it. Returns true if that has just filled the filter, or
   * nearly, so that upkeep should not wait for its next look.
   */
  public synchronized boolean add(byte[] key, long hash, int valueBytes) {
    return addLocked(key, hash, valueBytes);
  }

  /** As {@link #add} for the first {@code count} keys, whose cache misses overlap. */
  public synchronized boolean addAll(byte[][] keys, long[] hashes, int count, int valueBytes) {
    SegmentTable current = table;
    for (int i = 0; i < count; i++) {
      current.prefetch(current.indexOf(keys[i]), hashes[i]);
    }
    boolean due = false;
    for (int i = 0; i < count; i++) {
      due |= addLocked(keys[i], hashes[i], valueBytes);
    }
    return due;
  }

  private boolean addLocked(byte[] key, long hash, int valueBytes) {
    Segment segment = table.route(key);
    if (segment.log != null) {
      segment.log.record(key, hash);
    }
    long bytes = (long) key.length + valueBytes + ScanCost.ENTRY_BYTES;
    adds++;
    bytesWritten += bytes;
    // A key that sets no new bit is most likely an overwrite, and is not counted. That does not
    // hold in an overfull filter, where many new keys set none, so there every key counts.
    if (segment.bits != null
        && !segment.bits.addExclusively(hash)
        && segment.keys() <= segment.capacity) {
      return false;
    }
    segment.addedBytes += bytes;
    if (++segment.adds % AscendingKeys.SAMPLE == 0) {
      segment.order.sample(key);
    }
    return segment.keys() - 1 == segment.capacity || segment.keys() == segment.nearlyFull();
  }

  /** Counts a key that has left the backend. The count is only a hint, so this takes no lock. */
  public void deleted(byte[] key, long hash) {
    SegmentTable current = table;
    int index = current.indexOf(key);
    if (current.mightContain(index, hash)) {
      current.segment(index).deleted.increment();
      deletedBytes.add((long) key.length + ScanCost.ENTRY_BYTES);
    }
  }

  /** As {@link #deleted}, for a range. Returns true if upkeep should not wait for its next look. */
  public synchronized boolean rangeDeleted(byte[] from, byte[] to) {
    bytesWritten += (long) from.length + to.length + ScanCost.ENTRY_BYTES;
    for (Segment segment : table.overlapping(from, to)) {
      segment.rangeDeletes++;
      segment.awaitsEstimate = true;
    }
    return deletedRanges.add(from, to);
  }

  /** Closes the current epoch. Returns every closed one that still has writes going on. */
  List<WriteEpoch> closeEpoch() {
    return leader.closeOwnEpoch();
  }

  private synchronized List<WriteEpoch> closeOwnEpoch() {
    closedEpochs.add(epoch);
    epoch = new WriteEpoch();
    closedEpochs.removeIf(WriteEpoch::allEnded);
    return List.copyOf(closedEpochs);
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
    bytesWritten += ScanCost.ENTRY_BYTES;
    install(SegmentTable.unscanned());
  }

  private synchronized void install(SegmentTable next) {
    table = next;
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
