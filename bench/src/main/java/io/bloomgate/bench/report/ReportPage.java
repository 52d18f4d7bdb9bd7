package io.bloomgate.bench.report;

import static java.util.stream.Collectors.joining;

import com.github.mustachejava.DefaultMustacheFactory;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The report as one HTML page. The template escapes all text, and the page has no script. */
public final class ReportPage {

  /** What the template shows of one measurement. The chart is a PNG in Base64, or empty. */
  public record Section(
      String title,
      String text,
      String chart,
      List<TextTable.Cell> headings,
      List<List<TextTable.Cell>> rows) {}

  private static final String MIX_METHOD =
      "The operations of --mix run in random order, and then each kind alone. A scan reads ten entries, and a write puts a new key. Bloomgate's times include the upkeep that the operations caused. It has its default value cache and RocksDB as much more block cache, except on a lookups file, which a cache would learn. The data is in the page cache. A ratio counts as a difference only beyond its spread, and beyond 5%.";

  private final Report report;

  public ReportPage(Report report) {
    this.report = report;
  }

  /** Returns the findings, a sentence each. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    for (Report.Point point : Report.ofBloomgate(report.ownLookups())) {
      lines.add(
          "On your lookups, of which %s are absent, Bloomgate runs at %s the speed of RocksDB with the same memory%s."
              .formatted(
                  Units.percent(point.absentShare()),
                  Units.ratio(point.speed()),
                  point.difference() == Difference.NONE_SHOWN
                      ? ", which is within the noise"
                      : ""));
    }
    lines.add(
        "Bloomgate's speed over RocksDB with the same memory is "
            + report.landmarks().stream()
                .map(
                    point ->
                        Units.ratio(point.speed()) + " at " + wholePercent(point.absentShare()))
                .collect(joining(", "))
            + " absent keys.");
    lines.add(breakEven());
    return lines;
  }

  private String breakEven() {
    double share = report.breakEvenAbsentShare();
    if (Double.isNaN(report.absentShares().get(0).speedSpread())) {
      return "No break-even is shown, as one round shows no noise.";
    }
    if (Double.isNaN(share)) {
      return "No break-even is shown: even with every key absent, it was not faster beyond the noise.";
    }
    if (share == 0) {
      return "It was faster at every share of absent keys.";
    }
    String below =
        Report.ofBloomgate(report.absentShares()).stream()
            .filter(point -> point.difference() == Difference.SLOWER)
            .reduce((lower, higher) -> higher)
            .map(
                point ->
                    "With " + wholePercent(point.absentShare()) + " absent it was still slower.")
            .orElse("With fewer, it was no slower beyond the noise.");
    return "It was faster, beyond the noise, from %s absent keys on. %s"
        .formatted(wholePercent(share), below);
  }

  private static String wholePercent(double share) {
    return Math.round(100 * share) + "%";
  }

  /** Returns the verdict, a few sentences a line. */
  public List<String> verdict() {
    return report.verdict().sentences();
  }

  void write(Writer out) throws IOException {
    Map<String, Object> model =
        Map.of(
            "summary",
            summary(),
            "warnings",
            report.warnings(),
            "sections",
            sections(),
            "verdict",
            verdict(),
            "finding",
            verdict().get(0),
            "mix",
            section(
                "Your mix",
                MIX_METHOD,
                null,
                TextTable.of(report.verdict().rows(), ReportPage::part)),
            "about",
            report.about().entrySet().stream()
                .map(fact -> Map.of("name", fact.getKey(), "value", fact.getValue()))
                .toList());
    new DefaultMustacheFactory()
        .compile("io/bloomgate/bench/report/page.mustache")
        .execute(out, model)
        .flush();
  }

  private List<Section> sections() throws IOException {
    ReportCharts charts = new ReportCharts(report);
    List<Section> sections = new ArrayList<>();
    if (!report.ownLookups().isEmpty()) {
      TextTable own =
          TextTable.of(report.ownLookups(), (point, row) -> reads(point, times(point, row)));
      sections.add(
          section(
              "Your lookups",
              "The keys of the lookups file, in their order, over and over.",
              null,
              own));
    }
    sections.add(
        section(
            "Throughput",
            "Without --one-jvm, each contender has a new JVM for each share. After warming up they take turns, in an order that is reversed after each round. Keys are drawn evenly from the whole range, and every answer is checked. Speed is the median of the rounds' ratios over RocksDB with the same memory, and spread is the distance between their quartiles. The band around a line is as wide as the spread of its rounds.",
            charts.throughput(),
            TextTable.of(report.absentShares(), ReportPage::times)));
    sections.add(
        section(
            "Disk reads",
            "Data blocks that RocksDB had to read from its files, in an untimed pass with a warm block cache. RocksDB's own filters, where it has them, already spare most absent keys the disk, so the lines can overlap; the table shows what is left. Data that fits in the block cache needs no reads.",
            charts.reads(),
            TextTable.of(report.absentShares(), (point, row) -> reads(point, start(point, row)))));
    if (!report.emptyScans().isEmpty()) {
      sections.add(
          section(
              "Empty scans",
              "Scans of prefixes that have no entry, in as many generated keys as above, with about ten under a prefix. Bloomgate opens a cursor for each scan, and has learned the shape by itself. RocksDB reuses one iterator. Speed is over RocksDB with its prefix Bloom, or for delimited prefixes, which RocksJava cannot declare, without. The adopted Bloomgate runs on the files with the prefix Bloom. Reads are counted from empty caches, and the bytes avoided are against RocksDB with no extractor.",
              null,
              TextTable.of(report.emptyScans(), ReportPage::emptyScan)));
    }
    sections.add(
        section(
            "Latency",
            "One thread times each lookup with HdrHistogram, and starts the next when the last has returned. %s of the keys are absent. Each time includes reading the clock, which matters for the shortest."
                .formatted(Units.percent(report.latencies().get(0).absentShare())),
            charts.latency(),
            TextTable.of(report.latencies(), ReportPage::latency)));
    sections.add(
        section(
            "False positives",
            "Bloomgate's filter alone, filled with a sample of the stored keys and probed with absent ones. The prediction is the formula by which it is sized.",
            charts.falsePositives(),
            TextTable.of(report.falsePositives(), ReportPage::falsePositives)));
    boolean oneSize = report.keyCounts().stream().map(Report.Cost::keys).distinct().count() == 1;
    sections.add(
        section(
            "Cost against key count",
            "The time of an absent lookup, and the memory of all filters, RocksDB's included."
                + (oneSize ? " This data could be measured at one size only." : ""),
            oneSize ? null : charts.cost(),
            TextTable.of(report.keyCounts(), ReportPage::cost)));
    sections.add(
        section(
            "Segments",
            "Each bar is a key range with its own filter, as wide as it has keys. In bounds, bytes other than printable ASCII are shown as \\xNN.",
            charts.segments(),
            TextTable.of(report.segments(), ReportPage::segment)));
    return sections;
  }

  private static TextTable start(Report.Point point, TextTable row) {
    return row.percent("absent", point.absentShare()).label("contender", point.contender());
  }

  private static TextTable times(Report.Point point, TextTable row) {
    start(point, row).number("lookups a second", point.lookupsPerSecond());
    return row.ratio("speed", point.speed()).percent("spread", point.speedSpread());
  }

  private static void reads(Report.Point point, TextTable row) {
    row.count("lookups counted", point.lookupsCounted())
        .number("blocks each", point.blockReadsEach());
    row.number("disk bytes each", point.diskBytesEach());
  }

  private static void emptyScan(Report.EmptyScan scan, TextTable row) {
    row.label("keys", scan.keys()).label("contender", scan.contender());
    row.time("scan", scan.scanNanos()).ratio("speed", scan.speed());
    row.percent("spread", scan.speedSpread()).number("blocks each", scan.blockReadsEach());
    row.number("disk bytes each", scan.diskBytesEach());
    row.number("disk bytes avoided", scan.diskBytesAvoidedEach());
    row.label("shapes", scan.shapes()).bytes("their memory", scan.shapeBytes());
  }

  private static void latency(Report.Latency latency, TextTable row) {
    row.label("contender", latency.contender());
    row.figure("percentile", ReportCharts.percentile(latency.percentile()));
    row.time("latency", (double) latency.nanos()).count("samples", latency.samples());
  }

  private static void falsePositives(Report.FalsePositives size, TextTable row) {
    row.number("bits a key", size.bitsPerKey()).percent("predicted", size.predictedRate());
    row.percent("measured", size.measuredRate()).count("probes", size.probes());
  }

  private static void cost(Report.Cost cost, TextTable row) {
    row.count("keys", cost.keys()).label("contender", cost.contender());
    row.time("absent lookup", cost.absentLookupNanos()).ratio("speed", cost.speed());
    row.percent("spread", cost.speedSpread()).bytes("filter memory", cost.filterBytes());
  }

  private static void part(Verdict.Part part, TextTable row) {
    row.label("operations", part.operations()).time("RocksDB", part.rocksDbNanos());
    row.time("Bloomgate", part.bloomgateNanos()).ratio("speed", part.speed());
    row.percent("spread", part.speedSpread());
  }

  private static void segment(Report.Segment segment, TextTable row) {
    row.label("from", segment.from()).label("to", segment.to()).count("keys", segment.keys());
    row.number("bits a key", segment.bitsPerKey()).percent("expected rate", segment.expectedRate());
    row.percent("observed rate", segment.observedRate()).label("state", segment.state());
  }

  private static Section section(String title, String text, @Nullable Chart chart, TextTable table)
      throws IOException {
    String png = chart == null ? "" : Base64.getEncoder().encodeToString(chart.png());
    return new Section(title, text, png, table.headings(), table.rows());
  }
}
