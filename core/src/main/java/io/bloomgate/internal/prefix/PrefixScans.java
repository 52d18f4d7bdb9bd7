package io.bloomgate.internal.prefix;

import io.bloomgate.internal.segment.Probe;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Asks the prefix filters whether a scan can be skipped, and hears how the others end. Thread-safe.
 */
public final class PrefixScans {
  /** One slow scan says little of what a skip saves. */
  private static final long LONGEST_USUAL_NANOS = 1_000_000;

  private static final byte[] NO_PREFIX = {};

  private final PrefixFilters filters;
  private final @Nullable ShapeLearner learner;

  /** Without a learner, the backend cannot be filtered. */
  PrefixScans(PrefixFilters filters, @Nullable ShapeLearner learner) {
    this.filters = filters;
    this.learner = learner;
  }

  /**
   * Returns null if no key starts with the prefix, and counts that as skipped. Otherwise the caller
   * asks the backend. Keeps no array.
   *
   * @param version as for {@link io.bloomgate.internal.Segments#probe}
   */
  public @Nullable OpenedScan probePrefix(byte[] prefix, long version) {
    return probe(prefix, prefix.length, null, true, version);
  }

  /**
   * As {@link #probePrefix}, for the keys with {@code from <= key < to}, where null is no bound.
   */
  public @Nullable OpenedScan probeRange(
      byte @Nullable [] from, byte @Nullable [] to, long version) {
    return from == null || learner == null
        ? probe(NO_PREFIX, 0, null, false, version)
        : probe(from, Prefixes.sharedLength(from, to), to, false, version);
  }

  /** All keys of the scan start with the first {@code length} bytes of {@code from}. */
  private @Nullable OpenedScan probe(
      byte[] from, int length, byte @Nullable [] to, boolean isPrefix, long version) {
    ShapeFilter longest = null;
    int longestLength = 0;
    Probe maybe = null;
    for (ShapeFilter filter : filters.shapes()) {
      byte[] prefix = filter.prefixOf(from, length);
      if (prefix != null) {
        Probe probe = filter.segments.probe(prefix, filter.segments.hash(prefix), version);
        if (probe == Probe.ABSENT) {
          return null;
        }
        if (prefix.length > longestLength) {
          longest = filter;
          longestLength = prefix.length;
          maybe = probe;
        }
      }
    }
    boolean isWhole = isPrefix || (length == from.length && Arrays.equals(to, Prefixes.end(from)));
    return new OpenedScan(
        Arrays.copyOf(from, length), isWhole, longest, maybe, isWhole && longestLength == length);
  }

  /** A scan that goes to the backend. */
  public final class OpenedScan {
    private final byte[] prefix;
    private final boolean isWhole;
    private final @Nullable ShapeFilter filter;
    private final @Nullable Probe probe;

    /**
     * Whether it asks just what the filter was asked, so that finding nothing proves that wrong.
     */
    private final boolean testsFilter;

    private OpenedScan(
        byte[] prefix,
        boolean isWhole,
        @Nullable ShapeFilter filter,
        @Nullable Probe probe,
        boolean testsFilter) {
      this.prefix = prefix;
      this.isWhole = isWhole;
      this.filter = filter;
      this.probe = probe;
      this.testsFilter = testsFilter;
      filters.opened.increment();
      if (filters.shapes().length > 0) {
        filters.settleNowAndThen();
      }
    }

    /**
     * Reports, at most once, whether the first move found an entry, and if not how long it took.
     *
     * @param sought whether it followed a seek, and so covered only a part of the range
     */
    public void answered(boolean found, boolean sought, long nanos) {
      boolean filterWasWrong = !found && testsFilter && !sought;
      if (filter != null && probe != null) {
        filter.segments.answered(probe, !filterWasWrong, false);
      }
      if (found) {
        return;
      }
      filters.empty.increment();
      if (filter != null && filterWasWrong) {
        filter.segments.lookupTook(Math.min(nanos, LONGEST_USUAL_NANOS));
        filter.segments.wasted(prefix, nanos);
      } else if (learner != null && prefix.length > 0) {
        learner.wasEmpty(prefix, isWhole && !sought, nanos);
      }
    }
  }
}
