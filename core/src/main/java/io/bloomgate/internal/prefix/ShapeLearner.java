package io.bloomgate.internal.prefix;

import io.bloomgate.PrefixShape;
import io.bloomgate.internal.prefix.ShapeFilter.Load;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToIntFunction;

/**
 * Samples the empty scans that reach the backend, and has {@link PrefixFilters} add the shapes that
 * would have saved more time than they cost. Thread-safe.
 *
 * <p>A sample takes about 32,000 scans, or fewer if they are so slow that they have taken as long
 * as a build would. For each scan in it, the backend is asked how much of the prefix is stored.
 * That is done at once, on the scan's thread, because a program often goes on to write under the
 * prefix that it has found empty.
 */
final class ShapeLearner {
  /** One scan in this many is sampled, and more of the slow ones. */
  private static final int SAMPLE = 256;

  /** Slow scans have taken at least this long before they fill a sample. */
  private static final long MIN_SAMPLE_NANOS = 1_000_000_000;

  /** Opening and closing a scan, which is not in its measured time. */
  private static final long OPENING_NANOS = 2000;

  private static final int MAX_PREFIX_BYTES = 256;
  private static final int MAX_SUGGESTIONS = 64;

  private final PrefixFilters filters;
  private final ToIntFunction<byte[]> storedLength;

  /** A scan that takes this long is always sampled. */
  private volatile long surelySampledNanos = MIN_SAMPLE_NANOS / ShapeVotes.SCANS;

  private final Set<PrefixShape> suggested = new CopyOnWriteArraySet<>();

  // Guarded by this.
  private final List<ShapeVotes.Scan> sample = new ArrayList<>();
  private Load loadAtStart = new Load(0, 0);
  private double sampledScans;
  private double sampledNanos;

  ShapeLearner(PrefixFilters filters, ToIntFunction<byte[]> storedLength) {
    this.filters = filters;
    this.storedLength = storedLength;
  }

  void suggest(List<PrefixShape> shapes) {
    if (suggested.size() < MAX_SUGGESTIONS && !suggested.containsAll(shapes)) {
      suggested.addAll(shapes);
    }
  }

  /** Takes note of a scan whose keys would all start with {@code prefix}, and that found none. */
  void wasEmpty(byte[] prefix, boolean isWhole, long measuredNanos) {
    long nanos = measuredNanos + OPENING_NANOS;
    double chance = Math.min(1, Math.max(1.0 / SAMPLE, (double) nanos / surelySampledNanos));
    if (ThreadLocalRandom.current().nextDouble() >= chance) {
      return;
    }
    byte[] start = Arrays.copyOf(prefix, Math.min(prefix.length, MAX_PREFIX_BYTES));
    boolean whole = isWhole && start.length == prefix.length;
    int stored = storedLength.applyAsInt(start);
    // Among many deleted keys that is not known. Then a filter may still have a deleted prefix, or
    // a shape of the full length may be missing.
    if (!filters.blame(start, Math.max(0, stored), (long) (nanos / chance)) || stored < 0) {
      int below = stored < 0 || (whole && stored == start.length) ? start.length - 1 : stored;
      add(new ShapeVotes.Scan(start, whole, below), 1 / chance, nanos / chance);
    }
  }

  /** The scan stands for that many, which have taken that long together. */
  private synchronized void add(ShapeVotes.Scan scan, double scans, double nanos) {
    if (sample.isEmpty()) {
      loadAtStart = filters.load();
      surelySampledNanos = Math.max(MIN_SAMPLE_NANOS, filters.buildNanos()) / ShapeVotes.SCANS;
      sampledScans = 0;
      sampledNanos = 0;
    }
    sample.add(scan);
    sampledScans += scans;
    sampledNanos += nanos;
    if (sample.size() == ShapeVotes.SCANS) {
      List<ShapeVotes.Scan> full = List.copyOf(sample);
      sample.clear();
      long cost = filters.load().nanosSince(loadAtStart);
      List<PrefixFilters.Proposal> proposals = new ArrayList<>();
      for (ShapeVotes.Winner winner : ShapeVotes.count(full, suggested)) {
        long saved = (long) (winner.share() * sampledNanos);
        if (saved > cost) {
          proposals.add(
              new PrefixFilters.Proposal(
                  winner.shape(), saved, (long) (sampledNanos / sampledScans)));
        }
      }
      filters.consider(proposals);
    }
  }
}
