package io.bloomgate.bench.report;

import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Where a report goes. Its files all start with {@code report}, and no others are touched. */
public final class ReportDirectory {
  private final Path directory;

  /** Finds out now, rather than after minutes of measuring, if no report could be written. */
  public ReportDirectory(Path directory) {
    this.directory = directory;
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
  public Path write(Report report) throws IOException {
    Files.createDirectories(directory);
    DataFiles.writeJson(directory.resolve("report.json"), report);
    csv("absent-shares", Report.Point.class, report.absentShares());
    csv("own-lookups", Report.Point.class, report.ownLookups());
    csv("latencies", Report.Latency.class, report.latencies());
    csv("false-positives", Report.FalsePositives.class, report.falsePositives());
    csv("key-counts", Report.Cost.class, report.keyCounts());
    csv("segments", Report.Segment.class, report.segments());
    Files.write(directory.resolve("report-throughput.png"), new Charts(report).throughput().png());
    Path page = directory.resolve("report.html");
    try (Writer out = Files.newBufferedWriter(page)) {
      new Page(report).write(out);
    }
    return page;
  }

  private <R> void csv(String name, Class<R> type, List<R> rows) throws IOException {
    DataFiles.writeCsv(directory.resolve("report-" + name + ".csv"), type, rows);
  }
}
