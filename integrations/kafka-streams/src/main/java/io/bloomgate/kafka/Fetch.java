package io.bloomgate.kafka;

import io.bloomgate.internal.generation.Generations;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.segment.Segment.Origin;
import java.time.Instant;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/**
 * A lookup in a window store that the filters could not rule out. Its times are cut down to those
 * from the first to the last time segment that may have the key, so Kafka opens no iterator on the
 * ones before and after.
 */
final class Fetch {
  /** Null if this is not to be counted. */
  private final @Nullable Generations<?> counts;

  private final long askedFrom;
  private long from;
  private long to;
  private boolean empty = true;
  private boolean judged = true;
  private boolean movedByReads;

  // One time segment that lacks a filter of the right size, and what it said.
  private @Nullable TimeSegment needy;
  private @Nullable Probe needyProbe;

  Fetch(@Nullable Generations<?> counts, long from, long to) {
    this.counts = counts;
    this.askedFrom = from;
    this.from = from;
    this.to = to;
  }

  static Fetch passedThrough(@Nullable Generations<?> counts, long from, long to) {
    Fetch fetch = new Fetch(counts, from, to);
    fetch.judged = false;
    return fetch;
  }

  /** Takes in a time segment that may have the key. They come from the newest to the oldest. */
  void include(TimeSegment part, Probe probe, long interval) {
    // Kafka's division rounds towards zero, so the bounds of a time segment below the second are
    // not multiples of the interval. Nothing is cut off at negative times.
    if (empty && part.id >= 0 && part.id < to / interval) {
      to = (part.id + 1) * interval - 1;
    }
    from = part.id > 0 ? Math.max(askedFrom, part.id * interval) : askedFrom;
    empty = false;
    judged &= probe.segment().hasFilter();
    movedByReads |= part.keys.movedByReads();
    if (probe.segment().origin() != Origin.FITTED) {
      needy = part;
      needyProbe = probe;
    }
  }

  long from() {
    return from;
  }

  long to() {
    return to;
  }

  Instant fromInstant() {
    return Instant.ofEpochMilli(from);
  }

  Instant toInstant() {
    return Instant.ofEpochMilli(to);
  }

  /** Returns whether a read of one entry needs the write lock: {@link StoreKeys#movedByReads}. */
  boolean mayMoveKey() {
    return movedByReads || empty;
  }

  /** Counts the lookup by whether Kafka's iterator has an entry, and returns that iterator. */
  <I extends KeyValueIterator<?, ?>> I answered(I entries) {
    if (counts != null) {
      try {
        answered(entries.hasNext());
      } catch (RuntimeException | Error e) {
        entries.close();
        throw e;
      }
    }
    return entries;
  }

  /**
   * Counts the lookup. A filter of the right size is not told of a miss: most likely it has the key
   * for another time, which no rebuild would change. Any other asks for its scan or its memory by
   * this.
   */
  void answered(boolean found) {
    if (counts != null) {
      counts.count(true, judged, found);
    }
    if (needy != null && needyProbe != null) {
      needy.segments().answered(needyProbe, found, false);
    }
  }
}
