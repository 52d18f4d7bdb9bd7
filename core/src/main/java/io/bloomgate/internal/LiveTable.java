package io.bloomgate.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The current table, and the protocol by which writes and rebuilds change it.
 *
 * <p><b>Why no lookup gives a false negative.</b> A write adds its key to the current filter under
 * this object's lock, and only then goes to the backend. A lookup that could see the key there
 * therefore starts after the add, and finds the bits set, unless the filter was replaced. A rebuild
 * replaces a filter in four steps:
 *
 * <ol>
 *   <li>Under the lock, it starts a log of writes, and closes the current {@link Flight}.
 *   <li>It waits until every closed flight has landed.
 *   <li>It scans the backend.
 *   <li>Under the lock, it adds the log to the new filter and publishes the new table.
 * </ol>
 *
 * <p>The lock orders each add against steps 1 and 4. An add before step 1 belongs to a closed
 * flight, so its write ended before the scan began, and the scan sees it. An add between the two is
 * in the log. An add after step 4 goes to the new filter. A lookup that still holds the old table
 * read it before step 4, so it began before any write that the old filter lacks, and may take
 * effect before that write.
 *
 * <p>Lookups read one volatile field and then plain words. Bits are only ever set, so a racing add
 * can change an answer only from "absent" to "maybe".
 */
final class LiveTable {
  private final Policy policy;
  private final List<Flight> closedFlights = new ArrayList<>();
  private final List<Suspension> suspensions = new ArrayList<>();
  private final LongAdder deletes = new LongAdder();
  private final Table blind = Table.unscanned();
  private Flight flight = new Flight();
  private long writes;
  private boolean closed;
  private @Nullable String whyStopped;

  private volatile Table table;
  private volatile long version;

  /** Longs are laid out before references, so these keep lookups off the line that writers lock. */
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long pad1, pad2, pad3, pad4, pad5, pad6, pad7;

  /** What lookups use: the table, or one without filters while suspended or closed. */
  private volatile Table visible;

  /** One reason to pass everything through. */
  private static final class Suspension {
    final String reason;

    Suspension(String reason) {
      this.reason = reason;
    }
  }

  LiveTable(Policy policy, Table initial) {
    this.policy = policy;
    this.table = initial;
    this.visible = initial;
  }

  Table table() {
    return table;
  }

  Table visible() {
    return visible;
  }

  /** Returns a number that each new table raises, once that table is in use. */
  long version() {
    return version;
  }

  synchronized long writes() {
    return writes + deletes.sum();
  }

  synchronized Flight begin() {
    flight.begun++;
    return flight;
  }

  /** Adds a key for a write that has begun. Returns whether that made a rebuild due. */
  synchronized boolean add(byte[] key, long hash) {
    Segment segment = table.route(key);
    if (segment.log != null) {
      segment.log.record(key, hash);
    }
    // An overfull filter mistakes new keys for old ones, which would hide upkeep's backlog.
    if (segment.bits == null
        || segment.bits.addExclusively(hash)
        || segment.keys() > segment.capacity) {
      segment.adds++;
    }
    writes++;
    return segment.keys() > segment.capacity && becameDue(segment);
  }

  /**
   * Counts a key that has left the backend. Returns whether that made a rebuild due. The count is
   * only a hint, so this takes no lock.
   */
  boolean deleted(byte[] key, long hash) {
    Table current = table;
    int index = current.indexOf(key);
    if (!current.mightContain(index, hash)) {
      return false;
    }
    Segment segment = current.segment(index);
    deletes.increment();
    segment.deleted.increment();
    // Summing the count reads other writers' cache lines, so it is done for some keys only.
    return (hash & 15) == 0 && becameDue(segment);
  }

  /** Returns whether this is the first range delete that one of the segments has seen. */
  synchronized boolean rangeDeleted(byte[] from, byte[] to) {
    writes++;
    boolean first = false;
    for (Segment segment : table.segments().subList(table.indexOf(from), table.indexOf(to) + 1)) {
      first |= segment.rangeDeletes++ == 0;
    }
    return first;
  }

  private boolean becameDue(Segment segment) {
    if (segment.reportedDue || !policy.isWorn(segment)) {
      return false;
    }
    segment.reportedDue = true;
    return true;
  }

  /** Step 1. Returns the flights that step 2 must wait for. */
  synchronized List<Flight> startLog(List<Segment> segments, WriteLog log) {
    segments.forEach(segment -> segment.log = log);
    closedFlights.add(flight);
    flight = new Flight();
    closedFlights.removeIf(Flight::hasLanded);
    return List.copyOf(closedFlights);
  }

  synchronized List<WriteLog.Entry> takeEntries(WriteLog log) {
    return log.takeEntries();
  }

  synchronized void stopLog(List<Segment> segments, WriteLog log) {
    segments.forEach(segment -> segment.log = null);
    log.hashes.clear();
  }

  /**
   * Step 4. Does nothing, and returns false, unless {@code expected} is still the table and {@code
   * complete}, which runs under the lock, says true.
   */
  synchronized boolean publish(Table expected, Table next, BooleanSupplier complete) {
    if (closed || table != expected || !complete.getAsBoolean()) {
      return false;
    }
    replace(next);
    return true;
  }

  /** Drops every filter, and with them any rebuild that has begun. */
  synchronized void invalidate() {
    writes++;
    replace(Table.unscanned());
  }

  private synchronized void replace(Table next) {
    table = next;
    show();
    version = version + 1;
  }

  /** Passes everything through until the result is run, which may be done more than once. */
  synchronized Runnable suspend(String reason) {
    Suspension suspension = new Suspension(reason);
    Runnable resume = () -> resume(suspension);
    suspensions.add(suspension);
    show();
    return resume;
  }

  /** Passes everything through for good. Returns false if it did already. Allocates nothing. */
  synchronized boolean stop(String reason) {
    boolean first = whyStopped == null;
    if (first) {
      whyStopped = reason;
      show();
    }
    return first;
  }

  private synchronized void resume(Suspension suspension) {
    suspensions.remove(suspension);
    show();
  }

  synchronized @Nullable String suspension() {
    return whyStopped != null || suspensions.isEmpty() ? whyStopped : suspensions.get(0).reason;
  }

  /** Returns the table if it can be relied on now, or else one that knows nothing. */
  synchronized Table trusted() {
    return suspension() == null ? table : blind;
  }

  /** Blinds lookups and stops rebuilds. Writes still reach the filters, so they can be saved. */
  synchronized void close() {
    closed = true;
    show();
  }

  private void show() {
    visible = closed ? blind : trusted();
  }
}
