package io.bloomgate.bench.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The files of a report. They all start with {@code report}, and no others are touched. */
public final class ReportFiles {
  private ReportFiles() {}

  /** Finds out now, rather than after minutes of measuring, if no report could be written. */
  public static void requireWritable(Path directory) {
    Path existing = Workspace.nearestExisting(directory);
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      throw new BenchException("cannot write the report: %s is not a writable directory", existing);
    }
    System.setProperty("java.awt.headless", "true");
    try {
      new Chart("Fonts", Chart.linear("x", "0"), Chart.linear("y", "0")).png();
    } catch (IOException | RuntimeException | LinkageError | InternalError e) {
      throw new BenchException(
          "cannot draw charts: this Java needs fontconfig and a font, such as fonts-dejavu-core (%s)",
          e);
    }
  }

  /** Writes all files, and returns the page. */
  public static Path write(Path directory, Report report) throws IOException {
    Files.createDirectories(directory);
    new ObjectMapper()
        .registerModule(nanAsNull())
        .writerWithDefaultPrettyPrinter()
        .writeValue(directory.resolve("report.json").toFile(), report);
    csv(directory, "absent-shares", Report.Point.class, report.absentShares());
    csv(directory, "own-lookups", Report.Point.class, report.ownLookups());
    csv(directory, "empty-scans", Report.EmptyScan.class, report.emptyScans());
    csv(directory, "latencies", Report.Latency.class, report.latencies());
    csv(directory, "false-positives", Report.FalsePositives.class, report.falsePositives());
    csv(directory, "key-counts", Report.Cost.class, report.keyCounts());
    csv(directory, "segments", Report.Segment.class, report.segments());
    csv(directory, "verdict", Verdict.Part.class, report.verdict().rows());
    Files.write(
        directory.resolve("report-throughput.png"), new ReportCharts(report).throughput().png());
    Path page = directory.resolve("report.html");
    try (Writer out = Files.newBufferedWriter(page)) {
      new ReportPage(report).write(out);
    }
    return page;
  }

  /** No cell can be a formula: a user's only text is a bound, which starts with a quote mark. */
  private static <R> void csv(Path directory, String name, Class<R> type, List<R> rows)
      throws IOException {
    CsvMapper mapper =
        CsvMapper.builder()
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .addModule(nanAsNull())
            .build();
    Path file = directory.resolve("report-" + name + ".csv");
    mapper.writer(mapper.schemaFor(type).withHeader()).writeValue(file.toFile(), rows);
  }

  /** What was not measured becomes null, or an empty cell. */
  private static SimpleModule nanAsNull() {
    JsonSerializer<Double> serializer =
        new JsonSerializer<>() {
          @Override
          public void serialize(Double value, JsonGenerator out, SerializerProvider provider)
              throws IOException {
            if (Double.isFinite(value)) {
              out.writeNumber(value);
            } else {
              out.writeNull();
            }
          }
        };
    return new SimpleModule().addSerializer(double.class, serializer);
  }
}
