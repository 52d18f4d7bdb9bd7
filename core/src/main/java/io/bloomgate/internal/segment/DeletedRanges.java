package io.bloomgate.internal.segment;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The range deletes whose keys upkeep has yet to estimate. That takes the backend longer than the
 * delete itself, so it is not done on the writer's thread. The estimate is only a hint, and if too
 * many ranges wait, further ones go without.
 */
public final class DeletedRanges {
  private static final int MAX_WAITING = 256;

  /** A deleted range. It carries on earlier ones, which began at {@code trimmedFrom}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Range(byte[] trimmedFrom, byte[] from, byte[] to) {}

  private List<Range> waiting = new ArrayList<>();
  private @Nullable Range previous;

  /** Returns whether so many wait that upkeep should come at once. */
  synchronized boolean add(byte[] from, byte[] to) {
    byte[] start = from.clone();
    // A queue trims its head by deleting from the same start again and again, or from where it left
    // off.
    Range range =
        previous != null
                && !precedes(from, previous.trimmedFrom)
                && !precedes(previous.to, from)
                && precedes(previous.to, to)
            ? new Range(previous.trimmedFrom, previous.to, to.clone())
            : new Range(start, start, to.clone());
    previous = range;
    int last = waiting.size() - 1;
    if (last >= 0 && Arrays.equals(waiting.get(last).to, range.from)) {
      waiting.set(last, new Range(range.trimmedFrom, waiting.get(last).from, range.to));
    } else if (waiting.size() < MAX_WAITING) {
      waiting.add(range);
    }
    return waiting.size() == MAX_WAITING / 8;
  }

  public synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  private synchronized List<Range> take(SegmentTable table) {
    List<Range> taken = waiting;
    waiting = new ArrayList<>();
    table.segments().forEach(segment -> segment.awaitsEstimate = false);
    return taken;
  }

  /** Counts the keys of the waiting ranges as deleted, by the backend's guess of their number. */
  public void estimate(SegmentTable table, KeySource source) throws Exception {
    for (Range range : take(table)) {
      for (Segment segment : table.overlapping(range.from, range.to)) {
        byte[] from = precedes(range.from, segment.from) ? segment.from : range.from;
        byte[] to = segment.to != null && precedes(segment.to, range.to) ? segment.to : range.to;
        if (precedes(from, to)) {
          boolean whole =
              !precedes(segment.from, range.trimmedFrom) && segment.endsAtOrBefore(range.to);
          double share = whole ? 1 : source.share(from, to, segment.from, segment.to);
          segment.deleted.add(Math.min(segment.liveKeys(), Math.round(share * segment.keys())));
        }
      }
    }
  }

  private static boolean precedes(byte[] a, byte[] b) {
    return Arrays.compareUnsigned(a, b) < 0;
  }
}
