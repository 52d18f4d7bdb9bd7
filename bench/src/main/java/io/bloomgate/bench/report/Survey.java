package io.bloomgate.bench.report;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.experiment.LookupCounts;
import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.harness.Fork;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes the measurements of one {@link Report}. */
public final class Survey {
  private static final List<Double> ABSENT_SHARES =
      List.of(0.0, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1.0);
  private static final double LATENCY_ABSENT_SHARE = 0.9;
  private static final List<Double> PERCENTILES =
      List.of(10.0, 50.0, 75.0, 90.0, 95.0, 99.0, 99.9, 99.99);
  private static final int FEWEST_KEYS = 1_000;

  /** More blocks than the block cache holds. */
  private static final int CACHE_FILL = 20_000;

  /** A counted stream has about this many lookups that read a block, whatever its share. */
  private static final double BLOCKS_COUNTED = 4_000;

  private static final double RAREST_BLOCK_READS = 0.01;
  private static final Duration COUNTING_LIMIT = Duration.ofSeconds(1);

  /** Lookups to count here, and how to make a contender's JVM switch to the like. */
  private record Stream(double absentShare, Lookups counted, Fork.Question<Seat, Integer> use) {}

  private final Subject subject;
  private final List<Contender> contenders;
  private final int threads;
  private final Pace pace;
  private final Workspace workspace;
  private final Progress progress;
  private int turnsFromDisk;

  public Survey(
      Subject subject,
      List<Contender> contenders,
      int threads,
      Pace pace,
      Workspace workspace,
      Progress progress) {
    this.subject = subject;
    this.contenders = contenders;
    this.threads = threads;
    this.pace = pace;
    this.workspace = workspace;
    this.progress = progress;
  }

  /** Measures everything, with latencies on the user's {@code own} lookups if there are any. */
  public Report run(Map<String, String> about, Optional<Lookups> own) throws Exception {
    subject.prepare(contenders);
    List<Stream> streams = new ArrayList<>(ABSENT_SHARES.stream().map(this::generated).toList());
    own.ifPresent(
        lookups ->
            streams.add(new Stream(lookups.absentShare(), lookups, seat -> seat.use(lookups))));
    boolean direct = subject.supportsDirectReads();
    Map<Contender, List<LookupCounts>> counts = count(streams, direct);

    List<Report.Point> points = new ArrayList<>();
    List<Report.Cost> largest = new ArrayList<>();
    List<Report.Latency> latencies;
    List<Report.Segment> segments;
    try (Field field = field(subject)) {
      try (Progress.Stage stage = progress.start("Timing", streams.size())) {
        for (int i = 0; i < streams.size(); i++) {
          Map<Contender, Timing> timings = field.time(streams.get(i).use());
          for (Contender contender : contenders) {
            points.add(
                point(
                    streams.get(i),
                    contender,
                    timings,
                    requireNonNull(counts.get(contender)).get(i)));
          }
          if (i == ABSENT_SHARES.size() - 1) {
            largest.addAll(costs(subject, field, timings));
          }
          stage.advance(1);
        }
      }
      Stream typical =
          streams.get(
              own.isPresent() ? streams.size() - 1 : ABSENT_SHARES.indexOf(LATENCY_ABSENT_SHARE));
      latencies = progress.during("Latencies", () -> latencies(field, typical));
      segments = requireNonNull(field.ask(Seat::segments).get(Contender.BLOOMGATE));
      noteTurnsFromDisk(field);
    }
    List<Report.Cost> costs = smallerCosts();
    costs.addAll(largest);

    List<Report.Point> sweep = points.subList(0, ABSENT_SHARES.size() * contenders.size());
    List<LookupCounts> allCounts = counts.values().stream().flatMap(List::stream).toList();
    Map<String, String> facts = new LinkedHashMap<>(about);
    facts.put("Counts", LookupCounts.provenance(allCounts, direct));
    return new Report(
        facts,
        warnings(allCounts, direct, segments),
        BreakEven.of(Report.ofBloomgate(sweep)),
        sweep,
        points.subList(sweep.size(), points.size()),
        latencies,
        progress.during("False positives", () -> FilterRates.measure(subject.lookups())),
        costs,
        segments);
  }

  private Stream generated(double share) {
    int length = (int) (BLOCKS_COUNTED / (1 - share + RAREST_BLOCK_READS));
    return new Stream(share, subject.lookups().make(share, length), seat -> seat.use(share));
  }

  private Field field(Subject on) throws Exception {
    return new Field(on, contenders, threads, pace, workspace, progress);
  }

  private Map<Contender, List<LookupCounts>> count(List<Stream> streams, boolean direct)
      throws Exception {
    Map<Contender, List<LookupCounts>> counts = new EnumMap<>(Contender.class);
    // Its share is that of no stream, and so its keys are others too.
    Lookups fill = subject.lookups().make(RAREST_BLOCK_READS, CACHE_FILL);
    try (Progress.Stage stage =
        progress.start("Counting reads", (long) contenders.size() * streams.size())) {
      for (Contender contender : contenders) {
        try (var counter = new LookupCounts.Counter(subject, contender, direct)) {
          counter.count(fill, COUNTING_LIMIT.multipliedBy(3));
          for (Stream stream : streams) {
            counts
                .computeIfAbsent(contender, same -> new ArrayList<>())
                .add(counter.count(stream.counted(), COUNTING_LIMIT));
            stage.advance(1);
          }
        }
      }
    }
    return counts;
  }

  private static Report.Point point(
      Stream stream, Contender contender, Map<Contender, Timing> timings, LookupCounts counts) {
    Timing timing = requireNonNull(timings.get(contender));
    return new Report.Point(
        stream.absentShare(),
        contender.label(),
        1e9 / timing.median(),
        timing.spread(),
        speed(timing, timings),
        counts.lookups(),
        counts.each((double) counts.blocks()),
        counts.each(counts.diskBytes()));
  }

  private static double speed(Timing timing, Map<Contender, Timing> timings) {
    return timing.speedOver(requireNonNull(timings.get(Contender.SAME_MEMORY)));
  }

  private static List<Report.Latency> latencies(Field field, Stream stream) throws Exception {
    List<Report.Latency> rows = new ArrayList<>();
    field
        .latencies(stream.use())
        .forEach(
            (contender, histogram) -> {
              long samples = histogram.getTotalCount();
              for (double percentile : PERCENTILES) {
                // With no sample beyond it, a percentile would only be the maximum.
                if ((double) samples * (1 - percentile / 100) >= 1) {
                  rows.add(
                      new Report.Latency(
                          stream.absentShare(),
                          contender.label(),
                          percentile,
                          histogram.getValueAtPercentile(percentile),
                          samples));
                }
              }
            });
    return rows;
  }

  private List<Report.Cost> smallerCosts() throws Exception {
    List<Report.Cost> costs = new ArrayList<>();
    for (long keys = FEWEST_KEYS; 2 * keys <= subject.keys(); keys *= 10) {
      Optional<Subject> smaller = subject.shrunk((int) keys);
      if (smaller.isEmpty()) {
        break;
      }
      try (Field field = field(smaller.get())) {
        Map<Contender, Timing> timings =
            progress.during(
                "Timing " + Units.count(keys) + " keys", () -> field.time(seat -> seat.use(1)));
        costs.addAll(costs(smaller.get(), field, timings));
        noteTurnsFromDisk(field);
      }
    }
    return costs;
  }

  private List<Report.Cost> costs(Subject on, Field field, Map<Contender, Timing> timings)
      throws Exception {
    Map<Contender, Long> front = field.ask(Seat::frontFilterBytes);
    List<Report.Cost> costs = new ArrayList<>();
    for (Contender contender : contenders) {
      Timing timing = requireNonNull(timings.get(contender));
      costs.add(
          new Report.Cost(
              on.keys(),
              contender.label(),
              timing.median(),
              timing.spread(),
              speed(timing, timings),
              on.rocksFilterBytes(contender) + requireNonNull(front.get(contender))));
    }
    return costs;
  }

  private void noteTurnsFromDisk(Field field) throws Exception {
    turnsFromDisk +=
        field.ask(Seat::turnsFromDisk).values().stream().mapToInt(Integer::intValue).sum();
  }

  private List<String> warnings(
      List<LookupCounts> counts, boolean direct, List<Report.Segment> segments) {
    List<String> warnings = new ArrayList<>();
    if (counts.stream().anyMatch(count -> Double.isNaN(count.diskBytes()))) {
      warnings.add(
          "Bytes from the disk are not all known ("
              + LookupCounts.provenance(counts, direct)
              + "). Block reads are RocksDB's own count.");
    }
    if (subject.shape().filterBytes() == 0) {
      warnings.add(
          "This database has no Bloom filters of its own. Turning them on would speed up its absent lookups too, and make these ratios smaller.");
    }
    if (turnsFromDisk > 0) {
      warnings.add(
          "The data did not stay in the page cache: "
              + turnsFromDisk
              + " timed turns read the disk.");
    }
    if (segments.stream()
        .anyMatch(segment -> segment.bitsPerKey() == 0 && !segment.state().equals("ready"))) {
      warnings.add(
          "Some segments have no filter and pass every lookup through; their table gives the reason.");
    }
    return warnings;
  }
}
