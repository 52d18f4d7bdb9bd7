package io.bloomgate.bench.report;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.scenario.Mix;
import io.bloomgate.bench.scenario.ReadCounts;
import io.bloomgate.bench.scenario.Reads;
import io.bloomgate.bench.scenario.ScanCase;
import io.bloomgate.bench.scenario.ScanComparison;
import io.bloomgate.bench.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;

/** Takes the measurements of one {@link Report}. */
public final class ReportMeasurements {
  private static final List<Double> ABSENT_SHARES =
      List.of(0.0, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1.0);
  private static final double LATENCY_ABSENT_SHARE = 0.9;
  private static final List<Double> PERCENTILES =
      List.of(10.0, 50.0, 75.0, 90.0, 95.0, 99.0, 99.9, 99.99);
  private static final int FEWEST_KEYS = 1_000;

  /** A counted stream has about this many lookups that read a block, whatever its share. */
  private static final double BLOCKS_COUNTED = 4_000;

  private static final double RAREST_BLOCK_READS = 0.01;
  private static final Duration COUNTING_LIMIT = Duration.ofSeconds(1);

  private final Harness harness;
  private final Schedule schedule;
  private final StoredData data;
  private final List<EngineKind> kinds;
  private int roundsFromDisk;
  private boolean wasBusy;

  public ReportMeasurements(Harness harness, Schedule schedule, StoredData data) {
    this.harness = harness;
    this.schedule = schedule;
    this.data = data;
    this.kinds =
        data instanceof ExistingDatabase
            ? ExistingDatabase.KINDS
            : List.of(EngineKind.DEFAULT, EngineKind.SAME_MEMORY, EngineKind.BLOOMGATE);
  }

  /** Measures everything, with latencies on the user's {@code own} lookups if there are any. */
  public Report run(
      @Nullable LookupStream own, Mix mix, Path location, long seed, List<String> arguments)
      throws Exception {
    LookupSource generated = data.lookups();
    LookupSource typical = own == null ? generated : (share, limit) -> own;
    double typicalShare = own == null ? LATENCY_ABSENT_SHARE : own.absentShare();
    boolean direct = data.supportsDirectReads();
    Map<EngineKind, List<ReadCounts>> counts = count(own, direct);

    List<Report.Point> sweep = new ArrayList<>();
    List<Report.Cost> costs = smallerCosts();
    for (int i = 0; i < ABSENT_SHARES.size(); i++) {
      double share = ABSENT_SHARES.get(i);
      Timings timings =
          time(Scenario.gets(Units.percent(share) + " absent", generated, share), schedule, data);
      sweep.addAll(points(share, timings, counts, i));
      if (share == 1) {
        costs.addAll(costs(data, timings));
      }
    }
    List<Report.Point> ownPoints =
        own == null
            ? List.of()
            : points(
                typicalShare,
                time(Scenario.gets("your lookups", typical, 0), schedule, data),
                counts,
                ABSENT_SHARES.size());

    List<ReadCounts> allCounts = counts.values().stream().flatMap(List::stream).toList();
    List<Report.Segment> segments =
        allCounts.get(allCounts.size() - 1).segments().stream().map(Report.Segment::of).toList();
    List<Report.Latency> latencies = latencies(typical, typicalShare);
    List<Report.EmptyScan> emptyScans = emptyScans(direct);
    Verdict verdict = verdict(mix, own, seed);
    String provenance = ReadCounts.provenance(allCounts, direct);
    Map<String, String> about = about(location, seed, arguments);
    about.put("Counts", provenance);
    List<String> warnings = warnings(allCounts, provenance, segments);
    warnings.addAll(mixWarnings(mix, own, verdict));
    return new Report(
        about,
        warnings,
        Report.breakEven(Report.ofBloomgate(sweep)),
        sweep,
        ownPoints,
        emptyScans,
        latencies,
        harness.progress().during("False positives", () -> FilterRates.measure(generated)),
        costs,
        segments,
        verdict);
  }

  private Verdict verdict(Mix mix, @Nullable LookupStream own, long seed) throws Exception {
    wasBusy = Machine.isBusy();
    List<Verdict.Part> parts = new ArrayList<>();
    if (mix.shares().size() > 1) {
      for (Mix.Operation operation : mix.shares().keySet()) {
        parts.add(part(operation.toString(), Mix.of(Map.of(operation, 1.0)), own, seed));
      }
    }
    Verdict.Part whole = part(mix.toString(), mix, own, seed);
    wasBusy |= Machine.isBusy();
    return new Verdict(whole, parts, data.gateBytes());
  }

  private static List<String> mixWarnings(Mix mix, @Nullable LookupStream own, Verdict verdict) {
    if (own == null) {
      // A mix of one operation has no parts.
      boolean hitsGain =
          mix.share(Mix.Operation.HITS) == 1
              ? verdict.mix().difference() == Difference.FASTER
              : verdict.parts().stream()
                  .anyMatch(
                      part ->
                          part.operations().equals(Mix.Operation.HITS.toString())
                              && part.difference() == Difference.FASTER);
      return hitsGain
          ? List.of(
              "The mix gains on hits because much of this data fits in Bloomgate's value cache. If you read more keys than these, that gain will shrink.")
          : List.of();
    }
    return own.absentShare() == 0 && mix.share(Mix.Operation.MISSES) > 0
        ? List.of(
            "The lookups file has no absent key, so the misses of the mix are generated ones.")
        : List.of();
  }

  private Verdict.Part part(String name, Mix mix, @Nullable LookupStream own, long seed)
      throws Exception {
    List<EngineKind> pair = List.of(EngineKind.SAME_MEMORY, EngineKind.BLOOMGATE);
    Timings timings =
        mix.scenario(data.lookups(), own, seed).time(harness, schedule, data, pair, false);
    roundsFromDisk += timings.roundsFromDisk();
    return Verdict.Part.of(name, timings.all().get(0), timings.all().get(1));
  }

  private Timings time(Scenario scenario, Schedule chosen, StoredData on) throws Exception {
    Timings timings = scenario.time(harness, chosen, on, kinds, false);
    roundsFromDisk += timings.roundsFromDisk();
    return timings;
  }

  /**
   * Returns each engine's counts for each share of absent keys, and then for the user's lookups.
   */
  private Map<EngineKind, List<ReadCounts>> count(@Nullable LookupStream own, boolean direct)
      throws Exception {
    List<LookupStream> streams = new ArrayList<>();
    for (double share : ABSENT_SHARES) {
      streams.add(
          data.lookups().make(share, (int) (BLOCKS_COUNTED / (1 - share + RAREST_BLOCK_READS))));
    }
    Optional.ofNullable(own).ifPresent(streams::add);
    Map<EngineKind, List<ReadCounts>> counts = new EnumMap<>(EngineKind.class);
    for (EngineKind kind : kinds) {
      counts.put(kind, ReadCounts.of(harness, data, kind, direct, true, streams, COUNTING_LIMIT));
    }
    return counts;
  }

  private List<Report.Point> points(
      double share, Timings timings, Map<EngineKind, List<ReadCounts>> counts, int stream) {
    List<Report.Point> points = new ArrayList<>();
    for (EngineKind kind : kinds) {
      PerRound nanos = timings.of(kind.label()).nanos();
      PerRound speed = speed(timings, kind);
      ReadCounts read = requireNonNull(counts.get(kind)).get(stream);
      points.add(
          new Report.Point(
              share,
              kind.label(),
              1e9 / nanos.median(),
              nanos.spread(),
              speed.median(),
              read.lookups(),
              read.each((double) read.blocks()),
              read.each(read.diskBytes()),
              speed.spread()));
    }
    return points;
  }

  private static PerRound speed(Timings timings, EngineKind kind) {
    return timings.of(kind.label()).speedOver(timings.of(EngineKind.SAME_MEMORY.label()));
  }

  private List<Report.Latency> latencies(LookupSource source, double share) throws Exception {
    List<Report.Latency> rows = new ArrayList<>();
    for (Timing timing :
        time(Reads.latencies(source, share), schedule.withThreads(List.of(1)), data).all()) {
      Histogram total = new Histogram(3);
      timing.details(Histogram.class).forEach(total::add);
      long samples = total.getTotalCount();
      for (double percentile : PERCENTILES) {
        // With no sample beyond it, a high percentile would only be the maximum.
        if (percentile <= 50 || (double) samples * (1 - percentile / 100) >= 1) {
          rows.add(
              new Report.Latency(
                  share,
                  timing.label(),
                  percentile,
                  total.getValueAtPercentile(percentile),
                  samples));
        }
      }
    }
    return rows;
  }

  /** Measures on generated keys with prefixes, as many as were loaded. */
  private List<Report.EmptyScan> emptyScans(boolean direct) throws Exception {
    if (!(data instanceof LoadedData loaded)) {
      return List.of();
    }
    List<Report.EmptyScan> rows = new ArrayList<>();
    for (ScanCase scanCase : List.of(ScanCase.EMPTY_FIXED, ScanCase.EMPTY_DELIMITED)) {
      ScanComparison comparison = new ScanComparison(harness, loaded.withKeys(scanCase.keys()));
      Map<String, ReadCounts> counts = comparison.count(direct, COUNTING_LIMIT);
      Timings timings = comparison.time(scanCase, schedule, false);
      roundsFromDisk += timings.roundsFromDisk();
      for (Timing timing : timings.all()) {
        PerRound speed = timing.speedOver(timings.of(comparison.peers().get(0)));
        ReadCounts read = requireNonNull(counts.get(timing.label()));
        ScanCase.Filters filters = ScanComparison.filters(timing);
        rows.add(
            new Report.EmptyScan(
                scanCase.keys().toString(),
                timing.label(),
                timing.nanos().median(),
                timing.nanos().spread(),
                speed.median(),
                speed.spread(),
                read.lookups(),
                read.each((double) read.blocks()),
                read.each(read.diskBytes()),
                ScanComparison.bytesAvoided(counts, timing.label()),
                filters.shapes(),
                filters.bytes()));
      }
    }
    return rows;
  }

  private List<Report.Cost> smallerCosts() throws Exception {
    List<Report.Cost> costs = new ArrayList<>();
    if (data instanceof LoadedData loaded) {
      for (long keys = FEWEST_KEYS; 2 * keys <= data.keys(); keys *= 10) {
        StoredData smaller = loaded.resized((int) keys);
        Scenario gets = Scenario.gets(Units.count(keys) + " keys", smaller.lookups(), 1);
        costs.addAll(costs(smaller, time(gets, schedule, smaller)));
      }
    }
    return costs;
  }

  private List<Report.Cost> costs(StoredData on, Timings timings) throws Exception {
    List<Report.Cost> costs = new ArrayList<>();
    for (EngineKind kind : kinds) {
      PerRound nanos = timings.of(kind.label()).nanos();
      PerRound speed = speed(timings, kind);
      costs.add(
          new Report.Cost(
              on.keys(),
              kind.label(),
              nanos.median(),
              nanos.spread(),
              speed.median(),
              on.filterBytes(kind),
              speed.spread()));
    }
    return costs;
  }

  private Map<String, String> about(Path location, long seed, List<String> arguments)
      throws IOException {
    Runtime runtime = Runtime.getRuntime();
    int threads = schedule.threads().get(0);
    Map<String, String> about = new LinkedHashMap<>();
    about.put("Data", data.toString());
    about.put("Tree", data.shape().toString());
    about.put("Machine", Machine.summary());
    about.put("Processor", Machine.processor().orElse("not named by the system"));
    about.put("Memory", Units.bytes((double) Machine.memoryBytes()));
    about.put("File system", Files.getFileStore(location).type());
    about.put(
        "JVM",
        "%s %s, heap up to %s"
            .formatted(
                System.getProperty("java.vm.name"),
                Runtime.version(),
                Units.bytes((double) runtime.maxMemory())));
    about.put("Bloomgate", Machine.bloomgateVersion());
    about.put("RocksDB", RocksDB.rocksdbVersion().toString());
    about.put(
        "Caches",
        Units.bytes((double) EngineOptions.BLOCK_CACHE_BYTES)
            + " of block cache; Bloomgate's value cache is off, except in the mix");
    String more =
        data instanceof ExistingDatabase
            ? "block cache"
            : "bits in its own Bloom filters, and a new store's options and way to fill the block cache";
    about.put("Same memory", "RocksDB gets Bloomgate's filter memory as more " + more);
    about.put(
        "Timing",
        "median of %s rounds of %s ms on %s thread%s, from the page cache"
            .formatted(schedule.rounds(), schedule.turnMillis(), threads, threads == 1 ? "" : "s"));
    about.put("Seed", Long.toString(seed));
    about.put("Command", String.join(" ", arguments));
    about.put("Date", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    return about;
  }

  private List<String> warnings(
      List<ReadCounts> counts, String provenance, List<Report.Segment> segments) {
    List<String> warnings = new ArrayList<>();
    if (counts.stream().anyMatch(count -> Double.isNaN(count.diskBytes()))) {
      warnings.add(
          "Bytes from the disk are not all known (%s). Block reads are RocksDB's own count."
              .formatted(provenance));
    }
    if (data.shape().filterBytes() == 0) {
      warnings.add(
          "This database has no Bloom filters of its own. Turning them on would speed up its absent lookups too, and make these ratios smaller.");
    }
    if (schedule.oneJvm()) {
      warnings.add("The contenders shared one JVM, which distorts their times.");
    }
    if (wasBusy) {
      warnings.add(
          "Other work was using this machine's cores, so the times and the verdict may be far off. Run the report again when it is idle.");
    }
    if (roundsFromDisk > 0) {
      warnings.add(
          "The data did not stay in the page cache: "
              + roundsFromDisk
              + " of the rounds read the disk.");
    }
    if (segments.stream()
        .anyMatch(each -> each.bitsPerKey() == 0 && !each.state().equals("ready"))) {
      warnings.add(
          "Some segments have no filter and pass every lookup through; their table gives the reason.");
    }
    return warnings;
  }
}
