package io.bloomgate.bench.command;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.bench.report.About;
import io.bloomgate.bench.report.Page;
import io.bloomgate.bench.report.Report;
import io.bloomgate.bench.report.ReportDirectory;
import io.bloomgate.bench.report.Survey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures a {@link Report} and writes it. */
@Command(
    name = "report",
    description =
        "An HTML page with charts of what Bloomgate saves, and its figures as JSON and CSV.")
public final class ReportCommand extends SubjectCommand {
  private static final List<Contender> CONTENDERS =
      List.of(Contender.DEFAULT, Contender.SAME_MEMORY, Contender.BLOOMGATE);

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write the report. An earlier one there is replaced.")
  Path out = Path.of("bloomgate-report");

  @Mixin TimingOptions timing = new TimingOptions(9, 100);

  private @Nullable ReportDirectory directory;

  ReportCommand() {}

  @Override
  void validate() throws IOException {
    super.validate();
    timing.validate(this);
    require(
        keyCounts.size() == 1 && shapes.size() == 1 && timing.threadCounts().size() == 1,
        "a report takes one value each for --keys, --shape and --threads");
    requireOutsideDatabase("--out", out);
    directory = new ReportDirectory(out);
  }

  @Override
  void measure(Subject subject, Optional<Lookups> lookups, Workspace workspace) throws Exception {
    int threads = timing.threadCounts().first();
    List<Contender> contenders = database == null ? CONTENDERS : ExistingDatabase.CONTENDERS;
    List<String> arguments = spec.root().commandLine().getParseResult().originalArgs();
    Map<String, String> about =
        About.of(
            subject, database == null ? parent : database, seed, threads, timing.pace(), arguments);
    Report report =
        new Survey(subject, contenders, threads, timing.pace(), workspace, progress())
            .run(about, lookups);
    Path page = requireNonNull(directory).write(report);
    new Page(report).summary().forEach(this::println);
    report.warnings().forEach(warning -> println("Warning: " + warning));
    println("Report: " + page);
  }
}
