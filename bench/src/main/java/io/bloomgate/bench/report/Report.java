package io.bloomgate.bench.report;

import com.google.common.collect.Lists;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.harness.Printable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that a report measured, as it is written to JSON. NaN stands for "not measured".
 *
 * @param about hardware, versions and settings, by name
 * @param breakEvenAbsentShare the measured share from which on Bloomgate is faster than RocksDB
 *     with the same memory, beyond the noise
 * @param ownLookups the user's stream, if there was one
 * @param emptyScans none on a user's database
 */
public record Report(
    Map<String, String> about,
    List<String> warnings,
    double breakEvenAbsentShare,
    List<Point> absentShares,
    List<Point> ownLookups,
    List<EmptyScan> emptyScans,
    List<Latency> latencies,
    List<FalsePositives> falsePositives,
    List<Cost> keyCounts,
    List<Segment> segments,
    Verdict verdict) {

  static List<Point> ofBloomgate(List<Point> points) {
    return points.stream()
        .filter(point -> point.contender().equals(EngineKind.BLOOMGATE.label()))
        .toList();
  }

  /**
   * Returns the share from which on each point shows Bloomgate to be faster, or NaN.
   *
   * @param gate Bloomgate's points, by ascending share
   */
  static double breakEven(List<Point> gate) {
    return Lists.reverse(gate).stream()
        .takeWhile(point -> point.difference() == Difference.FASTER)
        .mapToDouble(Point::absentShare)
        .min()
        .orElse(Double.NaN);
  }

  /** Returns Bloomgate's points that the summary and the first chart quote. */
  List<Point> landmarks() {
    return ofBloomgate(absentShares).stream()
        .filter(point -> Set.of(0.0, 0.5, 0.9, 1.0).contains(point.absentShare()))
        .toList();
  }

  /**
   * One contender on one stream of lookups.
   *
   * @param spread of the rounds' times: the distance between the quartiles, as a share of the
   *     median
   * @param speed over RocksDB with the same memory: the median of the rounds' ratios
   * @param blockReadsEach data blocks that RocksDB read from its files, for one lookup
   * @param diskBytesEach by the system's own count
   * @param speedSpread of the rounds' ratios
   */
  public record Point(
      double absentShare,
      String contender,
      double lookupsPerSecond,
      double spread,
      double speed,
      long lookupsCounted,
      double blockReadsEach,
      double diskBytesEach,
      double speedSpread) {
    Difference difference() {
      return Difference.of(speed, speedSpread);
    }
  }

  /**
   * One contender's empty scans of one kind of prefix.
   *
   * @param speed over RocksDB with its prefix Bloom, or without where it can have none
   * @param diskBytesAvoidedEach against RocksDB without a prefix extractor
   * @param shapes those that Bloomgate has learned
   * @param shapeBytes the memory of their filters
   */
  public record EmptyScan(
      String keys,
      String contender,
      double scanNanos,
      double spread,
      double speed,
      double speedSpread,
      long scansCounted,
      double blockReadsEach,
      double diskBytesEach,
      double diskBytesAvoidedEach,
      String shapes,
      long shapeBytes) {}

  /** The time within which {@code percentile} percent of the lookups were answered. */
  public record Latency(
      double absentShare, String contender, double percentile, long nanos, long samples) {}

  /** One size of Bloomgate's filter, filled with stored keys and probed with absent ones. */
  public record FalsePositives(
      double bitsPerKey, double predictedRate, double measuredRate, long probes) {}

  /** One contender's absent lookups and filter memory, RocksDB's included, at one size. */
  public record Cost(
      long keys,
      String contender,
      double absentLookupNanos,
      double spread,
      double speed,
      long filterBytes,
      double speedSpread) {}

  /** A {@link SegmentInfo} with printable bounds. */
  public record Segment(
      String from,
      String to,
      long keys,
      double bitsPerKey,
      double expectedRate,
      double observedRate,
      String state) {
    static Segment of(SegmentInfo info) {
      return new Segment(
          Printable.from(info),
          Printable.to(info),
          info.keys(),
          (double) info.bits() / (double) Math.max(1, info.keys()),
          info.expectedRate(),
          info.observedRate(),
          Printable.state(info));
    }
  }
}
