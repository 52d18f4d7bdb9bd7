package io.bloomgate.bench.report;

import static java.util.stream.Collectors.joining;

import com.github.mustachejava.DefaultMustacheFactory;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The report as one HTML page. The template escapes all text, and the page has no script. */
public final class Page {
  /** What the template shows of one table cell. */
  public record Cell(String text, boolean label) {}

  /** What the template shows of one measurement. The chart is a PNG in Base64, or empty. */
  public record Section(
      String title, String text, String chart, List<Cell> headings, List<List<Cell>> rows) {}

  private final Report report;

  public Page(Report report) {
    this.report = report;
  }

  /** Returns the findings, a sentence each. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    for (Report.Point point : Report.ofBloomgate(report.ownLookups())) {
      lines.add(
          "On your lookups, of which %s are absent, Bloomgate runs at %s the speed of RocksDB with the same memory."
              .formatted(Units.percent(point.absentShare()), Units.ratio(point.speed())));
    }
    lines.add(
        "Bloomgate's speed over RocksDB with the same memory is "
            + report.landmarks().stream()
                .map(
                    point ->
                        Units.ratio(point.speed())
                            + " at "
                            + Math.round(100 * point.absentShare())
                            + "%")
                .collect(joining(", "))
            + " absent keys.");
    lines.add(breakEven());
    return lines;
  }

  private String breakEven() {
    double share = report.breakEvenAbsentShare();
    if (Double.isNaN(share)) {
      return "There is no break-even: Bloomgate was slower even when every key was absent.";
    }
    Report.Point first = report.landmarks().get(0);
    String noise =
        Double.isNaN(first.spread())
            ? ""
            : " With no key absent, its rounds had a spread of %s; a smaller difference is noise."
                .formatted(Units.percent(first.spread()));
    return (share == 0
            ? "It was no slower at any share of absent keys."
            : "It breaks even at about " + Units.percent(share) + " absent keys.")
        + noise;
  }

  void write(Writer out) throws IOException {
    Map<String, Object> model =
        Map.of(
            "summary", summary(),
            "warnings", report.warnings(),
            "sections", sections(),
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
    Charts charts = new Charts(report);
    List<Section> sections = new ArrayList<>();
    if (!report.ownLookups().isEmpty()) {
      sections.add(
          section(
              "Your lookups",
              "The keys of the lookups file, in their order, over and over.",
              null,
              withReads(withTimes(points())),
              report.ownLookups()));
    }
    sections.add(
        section(
            "Throughput",
            "Each contender has a JVM of its own. After warming up they take turns, in an order that is reversed after each round. Keys are drawn evenly from the whole range, and every answer is checked. Speed is over RocksDB with the same memory; spread is the distance between the quartiles of the rounds.",
            charts.throughput(),
            withTimes(points()),
            report.absentShares()));
    sections.add(
        section(
            "Disk reads",
            "Data blocks that RocksDB had to read from its files, in an untimed pass with a warm block cache. RocksDB's own filters, where it has them, already spare most absent keys the disk, so the lines can overlap; the table shows what is left. Data that fits in the block cache needs no reads.",
            charts.reads(),
            withReads(points()),
            report.absentShares()));
    sections.add(
        section(
            "Latency",
            "One thread times each lookup with HdrHistogram, and starts the next when the last has returned. %s of the keys are absent. Each time includes reading the clock, which matters for the shortest."
                .formatted(Units.percent(report.latencies().get(0).absentShare())),
            charts.latency(),
            new Table<Report.Latency>()
                .label("contender", Report.Latency::contender)
                .figure("percentile", row -> Charts.percentile(row.percentile()))
                .figure("latency", row -> Units.time((double) row.nanos()))
                .figure("samples", row -> Units.count(row.samples())),
            report.latencies()));
    sections.add(
        section(
            "False positives",
            "Bloomgate's filter alone, filled with a sample of the stored keys and probed with absent ones. The prediction is the formula by which it is sized.",
            charts.falsePositives(),
            new Table<Report.FalsePositives>()
                .figure("bits a key", row -> Units.number(row.bitsPerKey()))
                .figure("predicted", row -> Units.percent(row.predictedRate()))
                .figure("measured", row -> Units.percent(row.measuredRate()))
                .figure("probes", row -> Units.count(row.probes())),
            report.falsePositives()));
    boolean oneSize = report.keyCounts().stream().map(Report.Cost::keys).distinct().count() == 1;
    sections.add(
        section(
            "Cost against key count",
            "The time of an absent lookup, and the memory of all filters, RocksDB's included."
                + (oneSize ? " This data could be measured at one size only." : ""),
            oneSize ? null : charts.cost(),
            new Table<Report.Cost>()
                .figure("keys", row -> Units.count(row.keys()))
                .label("contender", Report.Cost::contender)
                .figure("absent lookup", row -> Units.time(row.absentLookupNanos()))
                .figure("spread", row -> Units.percent(row.spread()))
                .figure("speed", row -> Units.ratio(row.speed()))
                .figure("filter memory", row -> Units.bytes((double) row.filterBytes())),
            report.keyCounts()));
    sections.add(
        section(
            "Segments",
            "Each bar is a key range with its own filter, as wide as it has keys. In bounds, bytes other than printable ASCII are shown as \\xNN.",
            charts.segments(),
            new Table<Report.Segment>()
                .label("from", Report.Segment::from)
                .label("to", Report.Segment::to)
                .figure("keys", row -> Units.count(row.keys()))
                .figure("bits a key", row -> Units.number(row.bitsPerKey()))
                .figure("expected rate", row -> Units.percent(row.expectedRate()))
                .figure("observed rate", row -> Units.percent(row.observedRate()))
                .label("state", Report.Segment::state),
            report.segments()));
    return sections;
  }

  private static Table<Report.Point> points() {
    return new Table<Report.Point>()
        .figure("absent", row -> Units.percent(row.absentShare()))
        .label("contender", Report.Point::contender);
  }

  private static Table<Report.Point> withTimes(Table<Report.Point> table) {
    return table
        .figure("lookups a second", row -> Units.number(row.lookupsPerSecond()))
        .figure("spread", row -> Units.percent(row.spread()))
        .figure("speed", row -> Units.ratio(row.speed()));
  }

  private static Table<Report.Point> withReads(Table<Report.Point> table) {
    return table
        .figure("lookups counted", row -> Units.count(row.lookupsCounted()))
        .figure("blocks each", row -> Units.number(row.blockReadsEach()))
        .figure("disk bytes each", row -> Units.number(row.diskBytesEach()));
  }

  private static <R> Section section(
      String title, String text, @Nullable Chart chart, Table<R> table, List<R> rows)
      throws IOException {
    return new Section(
        title,
        text,
        chart == null ? "" : Base64.getEncoder().encodeToString(chart.png()),
        cells(table, table.headings()),
        rows.stream().map(row -> cells(table, table.cells(row))).toList());
  }

  private static List<Cell> cells(Table<?> table, List<String> texts) {
    return IntStream.range(0, texts.size())
        .mapToObj(i -> new Cell(texts.get(i), table.isLabel(i)))
        .toList();
  }
}
