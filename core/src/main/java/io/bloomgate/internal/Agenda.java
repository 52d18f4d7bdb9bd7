package io.bloomgate.internal;

import io.bloomgate.internal.Segment.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What upkeep should do next to a table.
 *
 * @param run the segments to rebuild now; empty if there are none
 * @param delayNanos with an empty run, how long until there is one, or {@link #NEVER}
 */
record Agenda(List<Segment> run, long delayNanos) {
  static final long NEVER = Long.MAX_VALUE;

  /**
   * A range delete removes an unknown number of keys, so it always earns a rebuild. Spacing those
   * by this much a key holds them to a few percent of a core.
   */
  private static final long RANGE_DELETE_NANOS_A_KEY = 10_000;

  /** A segment that only has deleted keys to shed rests this many times its last rebuild. */
  private static final int STALE_SPACING = 4;

  /** The reasons for a rebuild, the most urgent first. */
  private enum Reason {
    FREES_MEMORY,
    UNSCANNED,
    WORN,
    GAINS_MEMORY,
    RANGE_DELETED
  }

  /** Picks the most urgent rebuild. {@code awaited} drops the spacing between rebuilds. */
  static Agenda of(Table table, Policy policy, Shares shares, boolean awaited) {
    long now = System.nanoTime();
    Segment best = null;
    Reason bestReason = null;
    long delay = NEVER;
    for (Segment segment : table.segments()) {
      Reason reason = reason(segment, policy, shares);
      if (reason == null && segment.failures == 0) {
        continue;
      }
      long wait = segment.failures > 0 ? segment.retryNanos - now : 0;
      if (reason == null) {
        reason = Reason.WORN;
      } else if (!awaited) {
        wait = Math.max(wait, segment.createdNanos + spacing(segment, reason) - now);
      }
      if (wait > 0) {
        delay = Math.min(delay, wait);
      } else if (best == null
          || bestReason == null
          || precedes(segment, reason, best, bestReason)) {
        best = segment;
        bestReason = reason;
      }
    }
    return new Agenda(best != null ? List.of(best) : mergeable(table, policy), delay);
  }

  /** Returns how long after its last rebuild a segment may have the next. */
  private static long spacing(Segment segment, Reason reason) {
    if (reason == Reason.RANGE_DELETED) {
      return RANGE_DELETE_NANOS_A_KEY * Math.max(10_000, segment.scannedKeys);
    }
    // A scan also pays for tombstones, so under churn it can cost far more than its live keys.
    boolean onlyStale = reason == Reason.WORN && segment.keys() <= segment.capacity;
    return onlyStale ? STALE_SPACING * segment.buildNanos : 0;
  }

  private static @Nullable Reason reason(Segment segment, Policy policy, Shares shares) {
    if (shares.shouldShrink(segment, policy)) {
      return Reason.FREES_MEMORY;
    } else if (segment.origin == Origin.UNSCANNED) {
      return Reason.UNSCANNED;
    } else if (policy.needsRebuild(segment)) {
      return Reason.WORN;
    } else if (shares.shouldGrow(segment, policy)) {
      return Reason.GAINS_MEMORY;
    }
    return segment.rangeDeletes > 0 ? Reason.RANGE_DELETED : null;
  }

  /** Among equals the oldest goes first, so none starves; unscanned ones go by their lookups. */
  private static boolean precedes(Segment a, Reason aReason, Segment b, Reason bReason) {
    if (aReason != bReason) {
      return aReason.compareTo(bReason) < 0;
    }
    return aReason == Reason.UNSCANNED
        ? a.observed.recentTraffic() > b.observed.recentTraffic()
        : a.createdNanos - b.createdNanos < 0;
  }

  private static List<Segment> mergeable(Table table, Policy policy) {
    List<Segment> segments = table.segments();
    for (int start = 0; start < segments.size(); start++) {
      int end = start;
      for (long keys = 0; end < segments.size(); end++) {
        Segment segment = segments.get(end);
        keys += segment.liveKeys();
        if (!segment.isCounted() || segment.failures > 0 || !policy.shouldMerge(keys)) {
          break;
        }
      }
      if (end - start > 1) {
        return segments.subList(start, end);
      }
    }
    return List.of();
  }

  /** Cuts the key space into unscanned segments, by the backend's guess of where its keys are. */
  static Table draft(List<KeySource.Span> layout, Policy policy) {
    List<KeySource.Span> spans = new ArrayList<>(layout);
    spans.sort(Comparator.comparing(KeySource.Span::from, Arrays::compareUnsigned));
    // Somewhat below the most that one scan takes, as the spans' counts are rough.
    long target = policy.pieceKeys(0, false) / 8 * 7;
    List<Segment> segments = new ArrayList<>();
    byte[] from = Segment.FIRST_KEY;
    long keys = 0;
    byte[] previous = Segment.FIRST_KEY;
    for (KeySource.Span span : spans) {
      int shared = Arrays.mismatch(previous, span.from());
      if (keys > target / 4 && keys + span.keys() > target && shared >= 0) {
        // Short boundaries are the fastest to route. This one is still past the previous span's
        // start.
        byte[] boundary = Arrays.copyOf(span.from(), shared + 1);
        segments.add(Segment.unscanned(from, boundary, keys));
        from = boundary;
        keys = 0;
      }
      keys += span.keys();
      previous = span.from();
    }
    segments.add(Segment.unscanned(from, null, keys));
    return new Table(segments);
  }
}
