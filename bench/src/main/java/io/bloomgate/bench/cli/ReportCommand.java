package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.report.Report;
import io.bloomgate.bench.report.ReportFiles;
import io.bloomgate.bench.report.ReportMeasurements;
import io.bloomgate.bench.report.ReportPage;
import io.bloomgate.bench.scenario.Mix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
  private static final Pattern TERM =
      Pattern.compile("(?i)(misses|hits|scans|writes)=(\\d{0,18}\\.?\\d{1,18})%?");

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write or replace the report.")
  Path out = Path.of("bloomgate-report");

  @Option(
      names = "--mix",
      split = ",",
      paramLabel = "OPERATION=WEIGHT",
      description =
          "What the verdict is for, as in misses=60,hits=30,scans=1,writes=9. By default, the misses and hits of --lookups-file, or else half of each.")
  @Nullable List<String> mixTerms;

  private final Map<Mix.Operation, Double> weights = new EnumMap<>(Mix.Operation.class);

  @Mixin TimingOptions timing = new TimingOptions(9, 100);

  @Override
  void validate() throws IOException {
    super.validate();
    require(
        keyCounts.size() == 1 && shapes.size() == 1 && timing.schedule().threads().size() == 1,
        "a report takes one value each for --keys, --shape and --threads");
    if (mixTerms != null) {
      mixTerms.forEach(this::addWeight);
      require(
          weights.values().stream().anyMatch(weight -> weight > 0), "--mix needs a weight above 0");
      require(
          database == null || Mix.of(weights).share(Mix.Operation.WRITES) == 0,
          "--mix cannot have writes with --db, which is never written to: give its keys as --keys-file");
    }
    requireOutsideDatabase("--out", out);
    ReportFiles.requireWritable(out);
  }

  private void addWeight(String term) {
    Matcher parts = TERM.matcher(term.strip());
    require(
        parts.matches(),
        "--mix has "
            + Printable.quote(term)
            + ": it needs misses, hits, scans or writes with a weight of 0 or more, as in hits=30");
    Mix.Operation operation = Mix.Operation.valueOf(parts.group(1).toUpperCase(Locale.ROOT));
    require(
        weights.put(operation, Double.valueOf(parts.group(2))) == null,
        "--mix has " + operation + " twice");
  }

  @Override
  void measure(Harness harness, StoredData data, @Nullable LookupStream own) throws Exception {
    List<String> arguments = spec.root().commandLine().getParseResult().originalArgs();
    double absent = own == null ? 0.5 : own.absentShare();
    Mix mix =
        Mix.of(
            mixTerms != null
                ? weights
                : Map.of(Mix.Operation.MISSES, absent, Mix.Operation.HITS, 1 - absent));
    Report report =
        new ReportMeasurements(harness, timing.schedule(), data)
            .run(own, mix, location(), seed, arguments);
    Path page = ReportFiles.write(out, report);
    new ReportPage(report).summary().forEach(harness::println);
    report.warnings().forEach(warning -> harness.println("Warning: " + warning));
    harness.println("Verdict: " + String.join("\n  ", new ReportPage(report).verdict()));
    harness.println("Report: " + page);
  }
}
