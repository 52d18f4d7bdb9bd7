package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.background.BackOff;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Chooses what one gate rebuilds next, and when. Only the gate's upkeep task uses it. */
final class RebuildPlanner {
  static final long NEVER = Long.MAX_VALUE;
  static final Duration FIRST_RETRY = Duration.ofMillis(100);
  private static final Duration LAST_RETRY = Duration.ofSeconds(60);

  /**
   * A range delete removes an unknown number of keys, so it always earns a rebuild. Waiting this
   * long for each key of the segment holds such rebuilds to a few percent of a core.
   */
  private static final long RANGE_DELETE_NANOS_PER_KEY = 10_000;

  /** A segment that is not overfull waits this many times as long as its last rebuild took. */
  private static final int STALE_SPACING = 4;

  /**
   * What to do next.
   *
   * @param run the neighbouring segments to rebuild now; empty if there are none
   * @param delayNanos with an empty run, how long until there is one, or {@link #NEVER}
   */
  record Plan(List<Segment> run, long delayNanos) {}

  /** The reasons for a rebuild, the most urgent first. */
  private enum Reason {
    FREES_MEMORY,
    UNSCANNED,
    FILTER_OUTDATED,
    GAINS_MEMORY,
    RANGE_DELETED
  }

  /** When one segment was made, what that cost, and whether its rebuild has failed since. */
  private static final class History {
    final long createdNanos;
    final BackOff retries = new BackOff(FIRST_RETRY, LAST_RETRY);
    long buildNanos;
    boolean failed;
    long retryNanos;

    History(long createdNanos) {
      this.createdNanos = createdNanos;
    }
  }

  private final RebuildPolicy policy;
  private final UpkeepEnvironment environment;
  private final Map<Segment, History> histories = new WeakHashMap<>();

  RebuildPlanner(RebuildPolicy policy, UpkeepEnvironment environment) {
    this.policy = policy;
    this.environment = environment;
  }

  private History history(Segment segment) {
    return histories.computeIfAbsent(segment, unused -> new History(environment.nanoTime()));
  }

  void built(Segment segment, long tookNanos) {
    history(segment).buildNanos = tookNanos;
  }

  void failed(List<Segment> run) {
    for (Segment segment : run) {
      History history = history(segment);
      history.failed = true;
      history.retryNanos = environment.nanoTime() + history.retries.nextNanos();
    }
  }

  boolean hasFailures(SegmentTable table) {
    return table.segments().stream().anyMatch(segment -> history(segment).failed);
  }

  /** Ends the back-off of every segment whose rebuild has failed. */
  void retryNow(SegmentTable table) {
    table.segments().forEach(segment -> history(segment).retryNanos = environment.nanoTime());
  }

  /** Picks the most urgent rebuild. If somebody has {@code awaited} it, none is put off. */
  Plan plan(SegmentTable table, BudgetAllocation allocation, boolean awaited) {
    long now = environment.nanoTime();
    Segment best = null;
    Reason bestReason = null;
    long delay = NEVER;
    for (Segment segment : table.segments()) {
      History history = history(segment);
      Reason reason = reason(segment, allocation);
      if (reason == null && !history.failed) {
        continue;
      }
      long wait = history.failed ? history.retryNanos - now : 0;
      if (reason == null) {
        // A failed rebuild is retried even if its reason is gone, as only that clears the failure.
        reason = Reason.FILTER_OUTDATED;
      } else if (!awaited) {
        wait = Math.max(wait, history.createdNanos + spacing(segment, reason) - now);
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
    return new Plan(best != null ? List.of(best) : mergeable(table), delay);
  }

  private @Nullable Reason reason(Segment segment, BudgetAllocation allocation) {
    if (allocation.shouldShrink(segment, policy)) {
      return Reason.FREES_MEMORY;
    } else if (segment.isUnscanned()) {
      return Reason.UNSCANNED;
    } else if (policy.needsRebuild(segment)) {
      return Reason.FILTER_OUTDATED;
    } else if (allocation.shouldGrow(segment, policy)) {
      return Reason.GAINS_MEMORY;
    }
    return segment.hasRangeDeletes() ? Reason.RANGE_DELETED : null;
  }

  /** Returns how long after its last rebuild a segment may have the next. */
  private long spacing(Segment segment, Reason reason) {
    if (reason == Reason.RANGE_DELETED) {
      return RANGE_DELETE_NANOS_PER_KEY * Math.max(10_000, segment.scannedKeys());
    }
    // The spacing follows the time and not the keys, because a scan also steps over tombstones.
    boolean canWait = reason == Reason.FILTER_OUTDATED && segment.keys() <= segment.capacity();
    return canWait ? STALE_SPACING * history(segment).buildNanos : 0;
  }

  /**
   * Of two segments with the same reason the older goes first, so that none starves. Of two
   * unscanned ones, that with more lookups does.
   */
  private boolean precedes(Segment a, Reason aReason, Segment b, Reason bReason) {
    if (aReason != bReason) {
      return aReason.compareTo(bReason) < 0;
    }
    return aReason == Reason.UNSCANNED
        ? a.stats().currentDemand() > b.stats().currentDemand()
        : history(a).createdNanos - history(b).createdNanos < 0;
  }

  /** Returns the first two or more neighbours that are small enough to become one segment. */
  private List<Segment> mergeable(SegmentTable table) {
    List<Segment> segments = table.segments();
    for (int start = 0; start < segments.size(); start++) {
      int end = start;
      for (long keys = 0; end < segments.size(); end++) {
        Segment segment = segments.get(end);
        keys += segment.liveKeys();
        if (!segment.isCounted() || history(segment).failed || !policy.shouldMerge(keys)) {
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
  SegmentTable draft(List<KeySource.Span> layout) {
    List<KeySource.Span> spans = new ArrayList<>(layout);
    spans.sort(Comparator.comparing(KeySource.Span::from, Arrays::compareUnsigned));
    // Somewhat below the most that one scan takes, as the spans' counts are rough.
    long target = policy.firstSegmentKeys(0, false) / 8 * 7;
    List<Segment> segments = new ArrayList<>();
    byte[] from = Segment.FIRST_KEY;
    long keys = 0;
    byte[] previous = Segment.FIRST_KEY;
    for (KeySource.Span span : spans) {
      int shared = Arrays.mismatch(previous, span.from());
      if (keys > target / 4 && keys + span.keys() > target && shared >= 0) {
        // Short boundaries are the fastest to route, so take the shortest prefix of this span's
        // start that still comes after the start of the previous one.
        byte[] boundary = Arrays.copyOf(span.from(), shared + 1);
        segments.add(Segment.unscanned(from, boundary, keys));
        from = boundary;
        keys = 0;
      }
      keys += span.keys();
      previous = span.from();
    }
    segments.add(Segment.unscanned(from, null, keys));
    return new SegmentTable(segments);
  }
}
