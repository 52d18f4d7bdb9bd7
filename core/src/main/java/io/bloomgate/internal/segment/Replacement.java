package io.bloomgate.internal.segment;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.Segment.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a run of neighbouring segments by one new segment, without missing a write. The methods
 * are the four steps that the documentation of this package describes, in their order.
 *
 * <p>The new segment starts where the run does, but may end early, which is how a segment splits.
 * What is left of the old segment there keeps its old filter, which still covers it.
 *
 * <p>It may also start within the run's only segment, which <i>seals</i> the part below: that keeps
 * the old filter, and is not scanned.
 *
 * <p>Used by one thread at a time, and at most one exists for a gate at a time.
 */
public final class Replacement {
  private final LiveTable live;
  private final SegmentTable table;
  private final List<Segment> run;
  private final byte[] from;
  private final WriteLog log;
  private final long keysBefore;
  private final long addsBefore;
  private final long deletesBefore;
  private final long rangeDeletesBefore;
  private List<WriteEpoch> earlierEpochs = List.of();

  /**
   * Changes nothing yet. {@code run} is a part of {@code table}, and its first segment holds {@code
   * from}.
   */
  public Replacement(
      LiveTable live,
      SegmentTable table,
      List<Segment> run,
      byte[] from,
      boolean maySplit,
      MemoryPool pool) {
    this.live = live;
    this.table = table;
    this.run = run;
    this.from = from;
    this.log = new WriteLog(pool, maySplit);
    this.keysBefore = sum(Segment::keys);
    this.addsBefore = sum(Segment::adds);
    this.deletesBefore = sum(Segment::deletes);
    this.rangeDeletesBefore = sum(Segment::rangeDeletes);
  }

  public byte[] from() {
    return from;
  }

  public byte @Nullable [] to() {
    return run.get(run.size() - 1).to;
  }

  public boolean seals() {
    return !Arrays.equals(from, run.get(0).from);
  }

  /** Returns about how many keys have been added to the run since this began, overwrites aside. */
  public long addsMeanwhile() {
    // A segment without a filter, or with an overfull one, counts each overwrite as a new key.
    return Math.min(sum(Segment::adds) - addsBefore, loggedKeys());
  }

  /** Returns about how many different keys the log has taken. */
  public long loggedKeys() {
    synchronized (log) {
      return Math.round(log.keys.getDistinctCountEstimate());
    }
  }

  public boolean logHasOverflowed() {
    return log.hasOverflowed();
  }

  /** Returns false once the table has been replaced or the log has lost a write. */
  public boolean canSucceed() {
    return live.table() == table && !log.hasOverflowed();
  }

  /**
   * Has the log add its keys straight to the filter that will be published, atomically. Before step
   * 1.
   */
  public void logInto(@Nullable BlockedBloom filter) {
    log.sendTo(filter);
  }

  /** Step 1. Even if this throws, call {@link #stopLog} in the end. */
  public void startLog() {
    earlierEpochs =
        live.exclusively(
            () -> {
              run.forEach(segment -> segment.log = log);
              return live.closeEpochs();
            });
  }

  /** Step 2 is to wait until this says true. */
  public boolean earlierWritesHaveEnded() {
    return earlierEpochs.stream().allMatch(WriteEpoch::allEnded);
  }

  /**
   * After step 3, the scan, does all of step 4 that needs no lock, so that writers wait only for
   * the rest. Returns the table to {@link #publish}, with {@code built} in the place of what it
   * covers.
   *
   * @param cost of the scan, or none if the next scan of the range is still part of its first build
   * @param loggedAndScanned about how many keys the log had put into the filter before the scan did
   */
  public SegmentTable prepare(Segment built, ScanCost cost, long loggedAndScanned) {
    built.wasGrowing =
        seals()
            || (Arrays.equals(built.to, to()) && addsMeanwhile() > built.scannedKeys / 16)
            || (built.origin == Origin.PROVISIONAL && run.stream().anyMatch(Segment::isGrowing));
    built.firstVersion = live.version() + 1;
    built.cost = cost;
    SegmentTable next = tableWith(built);
    List<WriteLog.Entry> loggedSoFar;
    synchronized (log) {
      loggedSoFar = log.takeEntries();
      log.newInTarget = Math.max(0, log.newInTarget - loggedAndScanned);
    }
    replay(loggedSoFar, built);
    return next;
  }

  /** Step 4. Returns false, and publishes nothing, if the replacement can no longer succeed. */
  public boolean publish(Segment built, SegmentTable next) {
    return live.exclusively(() -> publishExclusively(built, next));
  }

  private boolean publishExclusively(Segment built, SegmentTable next) {
    synchronized (log) {
      replay(log.takeEntries(), built);
      built.adds.addAndGet(log.newInTarget);
      built.adds.addAndGet(
          built.bits == null ? log.hashes.size() : log.hashes.addTo(built.bits, log.hashes.size()));
    }
    built.addedBytes =
        built.adds() * (sum(segment -> segment.addedBytes) / Math.max(1, sum(Segment::adds)));
    if (!seals()) {
      // The scan may have seen keys that were deleted while it ran.
      built.deleted.add(Math.min(built.keys(), sum(Segment::deletes) - deletesBefore));
      built.rangeDeletes = sum(Segment::rangeDeletes) - rangeDeletesBefore;
    }
    return !log.hasOverflowed() && live.replace(table, next);
  }

  /** In place of step 4: frees the run's filters, and leaves its range to be scanned anew. */
  public void dropFilters() {
    Segment empty = Segment.unscanned(run.get(0).from, to(), sum(Segment::liveKeys));
    live.replace(table, tableWith(empty));
  }

  public void stopLog() {
    live.exclusively(
        () -> {
          run.forEach(segment -> segment.log = null);
          log.release();
          return true;
        });
  }

  private static void replay(List<WriteLog.Entry> entries, Segment built) {
    for (WriteLog.Entry entry : entries) {
      if (Arrays.compareUnsigned(entry.key(), built.from) >= 0
          && !built.endsAtOrBefore(entry.key())
          && (built.bits == null || built.bits.addExclusively(entry.hash()))) {
        built.adds.incrementAndGet();
      }
    }
  }

  private SegmentTable tableWith(Segment built) {
    List<Segment> old = table.segments();
    int index = table.indexOf(built.from);
    List<Segment> next = new ArrayList<>(old.subList(0, index));
    if (!Arrays.equals(built.from, old.get(index).from)) {
      next.add(sealed(old.get(index), built));
    }
    next.add(built);
    // Of the new segment's keys, those that the wholly replaced segments do not account for.
    long keysLeft = built.scannedKeys;
    for (;
        index < old.size() && (built.to == null || old.get(index).endsAtOrBefore(built.to));
        index++) {
      built.stats.inherit(old.get(index).stats, 1);
      keysLeft -= old.get(index).liveKeys();
    }
    if (built.to != null && !Arrays.equals(built.to, old.get(index).from)) {
      next.add(restOf(old.get(index++), built.to, built, Math.max(0, keysLeft)));
    }
    next.addAll(old.subList(index, old.size()));
    boolean manyKeysHadGone =
        Arrays.equals(built.to, to()) && built.scannedKeys < keysBefore - keysBefore / 16;
    built.stats.keysChanged = built.scannedKeys != keysBefore;
    if (manyKeysHadGone) {
      built.stats.resetRetries();
    }
    return new SegmentTable(next);
  }

  /** Returns what remains of a segment of which {@code built} has taken the end. */
  private static Segment sealed(Segment old, Segment built) {
    Segment sealed =
        Segment.withFilterOf(old, old.from, built.from, old.origin, old.keys(), old.capacity);
    // The keys that were taken still fill the old filter, as deleted ones do.
    sealed.deleted.add(Math.min(old.keys(), old.deletes() + built.scannedKeys));
    sealed.cost = old.highestCost();
    sealed.stats.inherit(old.stats, 1);
    return sealed;
  }

  /** Returns what remains of a segment of which {@code built} has taken the start. */
  private static Segment restOf(Segment old, byte[] from, Segment built, long keysTaken) {
    long keys = Math.max(0, old.liveKeys() - keysTaken);
    Origin origin = old.isUnscanned() ? Origin.UNSCANNED : Origin.PROVISIONAL;
    // The keys that were taken still fill the old filter, so it has that much less room.
    long capacity = Math.max(0, old.capacity - keysTaken);
    Segment rest = Segment.withFilterOf(old, from, old.to, origin, keys, capacity);
    rest.wasGrowing = old.isGrowing();
    rest.cost = old.costOf(keys);
    double share = (keys + 1.0) / (keys + keysTaken + 2);
    rest.stats.inherit(old.stats, share);
    built.stats.inherit(old.stats, 1 - share);
    return rest;
  }

  private long sum(ToLongFunction<Segment> count) {
    return run.stream().mapToLong(count).sum();
  }
}
