package io.bloomgate.internal.segment;

import io.bloomgate.internal.segment.Segment.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a run of neighbouring segments by one new segment, without missing a write. The methods
 * are the four steps that the documentation of this package describes, in their order.
 *
 * <p>The new segment starts where the run does, but may end early, which is how a segment splits.
 * What is left of the old segment there keeps its old filter, which still covers it.
 *
 * <p>Used by one thread, and at most one exists for a gate at a time.
 */
public final class Replacement {
  private final LiveTable live;
  private final SegmentTable table;
  private final List<Segment> run;
  private final WriteLog log;
  private final boolean growing;
  private final long keysBefore;
  private final long deletesBefore;
  private final long rangeDeletesBefore;
  private List<WriteEpoch> earlierEpochs = List.of();

  /** Changes nothing yet. {@code run} is a part of {@code table}. */
  public Replacement(LiveTable live, SegmentTable table, List<Segment> run, boolean maySplit) {
    this.live = live;
    this.table = table;
    this.run = run;
    this.log = new WriteLog(maySplit);
    this.growing = run.stream().anyMatch(Segment::isGrowing);
    this.keysBefore = run.stream().mapToLong(Segment::keys).sum();
    this.deletesBefore = deletes();
    this.rangeDeletesBefore = rangeDeletes();
  }

  public byte[] from() {
    return run.get(0).from;
  }

  public byte @Nullable [] to() {
    return run.get(run.size() - 1).to;
  }

  public boolean isGrowing() {
    return growing;
  }

  /** Returns false once the table has been replaced or the log has lost a write. */
  public boolean canSucceed() {
    return live.table() == table && !log.isIncomplete();
  }

  /** Step 1. Even if this throws, call {@link #stopLog} in the end. */
  public void startLog() {
    synchronized (live) {
      run.forEach(segment -> segment.log = log);
      earlierEpochs = live.closeEpoch();
    }
  }

  /** Step 2 is to wait until this says true. */
  public boolean earlierWritesHaveEnded() {
    return earlierEpochs.stream().allMatch(WriteEpoch::allEnded);
  }

  /** Step 3. */
  public void scan(KeySource source, KeySource.Sink sink) throws Exception {
    source.scan(from(), to(), sink);
    if (log.isIncomplete()) {
      throw new IllegalStateException("More keys were written during the scan than fit in memory");
    }
  }

  /**
   * Does all of step 4 that needs no lock, so that writers wait only for the rest. Returns the
   * table to {@link #publish}, with {@code built} in the place of what it covers.
   */
  public SegmentTable prepare(Segment built) {
    built.wasGrowing = growing && built.origin == Origin.PROVISIONAL;
    built.firstVersion = live.version() + 1;
    SegmentTable next = tableWith(built);
    List<WriteLog.Entry> loggedSoFar;
    synchronized (live) {
      loggedSoFar = log.takeEntries();
    }
    replay(loggedSoFar, built);
    return next;
  }

  /** Step 4. Returns false, and publishes nothing, if the replacement can no longer succeed. */
  public boolean publish(Segment built, SegmentTable next) {
    synchronized (live) {
      replay(log.takeEntries(), built);
      built.adds +=
          built.bits == null ? log.hashes.size() : log.hashes.addTo(built.bits, log.hashes.size());
      // The scan may have seen keys that were deleted while it ran.
      built.deleted.add(Math.min(built.keys(), deletes() - deletesBefore));
      built.rangeDeletes = rangeDeletes() - rangeDeletesBefore;
      return !log.isIncomplete() && live.replace(table, next);
    }
  }

  public void stopLog() {
    synchronized (live) {
      run.forEach(segment -> segment.log = null);
      log.hashes.clear();
    }
  }

  private static void replay(List<WriteLog.Entry> entries, Segment built) {
    for (WriteLog.Entry entry : entries) {
      if (!built.endsAtOrBefore(entry.key())
          && (built.bits == null || built.bits.addExclusively(entry.hash()))) {
        built.adds++;
      }
    }
  }

  private SegmentTable tableWith(Segment built) {
    List<Segment> old = table.segments();
    int index = table.indexOf(built.from);
    List<Segment> next = new ArrayList<>(old.subList(0, index));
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
    if (manyKeysHadGone) {
      built.stats.resetWindow();
    }
    return new SegmentTable(next);
  }

  /** Returns what remains of a segment of which {@code built} has taken the start. */
  private static Segment restOf(Segment old, byte[] from, Segment built, long keysTaken) {
    long keys = Math.max(0, old.liveKeys() - keysTaken);
    Origin origin = old.isUnscanned() ? Origin.UNSCANNED : Origin.PROVISIONAL;
    // The keys that were taken still fill the old filter, so it has that much less room.
    long capacity = Math.max(0, old.capacity - keysTaken);
    Segment rest = new Segment(from, old.to, old.bits, origin, keys, capacity);
    rest.firstVersion = old.firstVersion;
    rest.wasGrowing = old.isGrowing();
    double share = (keys + 1.0) / (keys + keysTaken + 2);
    rest.stats.inherit(old.stats, share);
    built.stats.inherit(old.stats, 1 - share);
    return rest;
  }

  private long deletes() {
    return run.stream().mapToLong(Segment::deletes).sum();
  }

  private long rangeDeletes() {
    return run.stream().mapToLong(segment -> segment.rangeDeletes).sum();
  }
}
