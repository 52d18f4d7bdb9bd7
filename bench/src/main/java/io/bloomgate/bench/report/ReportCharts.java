package io.bloomgate.bench.report;

import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.harness.Units;
import java.awt.Color;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;

/** The charts of one report. */
record ReportCharts(Report report) {
  private static final String WHOLE = "#,##0";

  Chart throughput() {
    Chart chart =
        new Chart(
            "Throughput against the share of absent keys",
            absentShare(),
            Chart.logarithmic("lookups a second", WHOLE));
    chart.subtitle(
        Units.count(report.keyCounts().get(report.keyCounts().size() - 1).keys())
            + " keys; "
            + report.about().get("Machine")
            + "; ratios are over RocksDB with the same memory");
    byContender(
        chart,
        report.absentShares(),
        Report.Point::contender,
        Report.Point::absentShare,
        Report.Point::lookupsPerSecond,
        Report.Point::spread);
    for (Report.Point point : report.landmarks()) {
      if (point.absentShare() > 0) {
        chart.note(point.absentShare(), point.lookupsPerSecond(), Units.ratio(point.speed()));
      }
    }
    double breakEven = report.breakEvenAbsentShare();
    return Double.isNaN(breakEven)
        ? chart
        : chart.marker(breakEven, " faster from " + Units.percent(breakEven) + " on ");
  }

  Chart reads() {
    Chart chart =
        new Chart(
            "Reads against the share of absent keys",
            absentShare(),
            Chart.linear("blocks read for one lookup", "0.###"));
    return byContender(
        chart,
        report.absentShares(),
        Report.Point::contender,
        Report.Point::absentShare,
        Report.Point::blockReadsEach,
        row -> 0);
  }

  Chart latency() {
    List<Double> percentiles =
        report.latencies().stream().map(Report.Latency::percentile).distinct().sorted().toList();
    Chart chart =
        new Chart(
            "Latency",
            Chart.named("percentile", percentiles.stream().map(ReportCharts::percentile).toList()),
            Chart.logarithmic("nanoseconds", WHOLE));
    return byContender(
        chart,
        report.latencies(),
        Report.Latency::contender,
        row -> percentiles.indexOf(row.percentile()),
        row -> (double) row.nanos(),
        row -> 0);
  }

  static String percentile(double percentile) {
    return "p" + BigDecimal.valueOf(percentile).stripTrailingZeros().toPlainString();
  }

  Chart falsePositives() {
    NumberAxis bits = Chart.linear("bits a key", "0.#");
    bits.setAutoRangeIncludesZero(false);
    return new Chart(
            "False positives against filter size",
            bits,
            Chart.logarithmic("false-positive rate", "0.######%"))
        .line(
            "predicted",
            Chart.ORANGE,
            report.falsePositives(),
            Report.FalsePositives::bitsPerKey,
            Report.FalsePositives::predictedRate)
        .line(
            "measured",
            Chart.BLUE,
            report.falsePositives(),
            Report.FalsePositives::bitsPerKey,
            Report.FalsePositives::measuredRate)
        .unjoined();
  }

  Chart cost() {
    Chart chart =
        new Chart(
            "An absent lookup against the number of keys",
            Chart.logarithmic("stored keys", WHOLE),
            Chart.logarithmic("nanoseconds", WHOLE));
    return byContender(
        chart,
        report.keyCounts(),
        Report.Cost::contender,
        row -> (double) row.keys(),
        Report.Cost::absentLookupNanos,
        Report.Cost::spread);
  }

  Chart segments() {
    // Neighbours go to different series, and so get different shades.
    List<XYIntervalSeries> shades =
        List.of(new XYIntervalSeries("even"), new XYIntervalSeries("odd"));
    double start = 0;
    for (int i = 0; i < report.segments().size(); i++) {
      Report.Segment segment = report.segments().get(i);
      double end = start + (double) segment.keys();
      shades.get(i % 2).add(start, start, end, segment.bitsPerKey(), 0, segment.bitsPerKey());
      start = end;
    }
    XYIntervalSeriesCollection bars = new XYIntervalSeriesCollection();
    shades.forEach(bars::addSeries);
    NumberAxis keys = Chart.linear("keys, in their order", WHOLE);
    keys.setRange(0, Math.max(1, start));
    return new Chart("Segments", keys, Chart.linear("bits a key", "0.###")).bars(bars);
  }

  private static ValueAxis absentShare() {
    NumberAxis axis = Chart.linear("lookups whose key is absent", "0%");
    axis.setRange(-0.01, 1.01);
    axis.setTickUnit(new NumberTickUnit(0.1));
    return axis;
  }

  private static <R> Chart byContender(
      Chart chart,
      List<R> rows,
      Function<R, String> name,
      ToDoubleFunction<R> x,
      ToDoubleFunction<R> y,
      ToDoubleFunction<R> spread) {
    for (EngineKind contender : EngineKind.values()) {
      Color color =
          switch (contender) {
            case BLOOMGATE -> Chart.BLUE;
            case SAME_MEMORY -> Chart.ORANGE;
            default -> Chart.GREY;
          };
      chart.line(
          contender.label(),
          color,
          rows.stream().filter(row -> name.apply(row).equals(contender.label())).toList(),
          x,
          y,
          spread);
    }
    return chart;
  }
}
