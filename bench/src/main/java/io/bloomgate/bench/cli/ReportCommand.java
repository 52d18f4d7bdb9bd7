package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.report.Report;
import io.bloomgate.bench.report.ReportFiles;
import io.bloomgate.bench.report.ReportMeasurements;
import io.bloomgate.bench.report.ReportPage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures a {@link Report} and writes it. */
@Command(
    name = "report",
    description =
        "An HTML page with charts of what Bloomgate saves, and its figures as JSON and CSV.")
final class ReportCommand extends OwnDataCommand {
  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write or replace the report.")
  Path out = Path.of("bloomgate-report");

  @Mixin TimingOptions timing = new TimingOptions(9, 100);

  @Override
  void validate() throws IOException {
    super.validate();
    require(
        keyCounts.size() == 1 && shapes.size() == 1 && timing.schedule().threads().size() == 1,
        "a report takes one value each for --keys, --shape and --threads");
    requireOutsideDatabase("--out", out);
    ReportFiles.requireWritable(out);
  }

  @Override
  void measure(Harness harness, StoredData data, @Nullable LookupStream own) throws Exception {
    List<String> arguments = spec.root().commandLine().getParseResult().originalArgs();
    Report report =
        new ReportMeasurements(harness, timing.schedule(), data)
            .run(own, location(), seed, arguments);
    Path page = ReportFiles.write(out, report);
    new ReportPage(report).summary().forEach(harness::println);
    report.warnings().forEach(warning -> harness.println("Warning: " + warning));
    harness.println("Report: " + page);
  }
}
