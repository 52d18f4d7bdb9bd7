package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.Lineup;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.experiment.LookupCounts;
import io.bloomgate.bench.experiment.LookupTimes;
import io.bloomgate.bench.experiment.LookupTimes.Entrant;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The disk-avoidance benchmark. */
@Command(
    name = LookupsCommand.NAME,
    description = "Time and disk reads of the same lookups through each contender (the default).")
public final class LookupsCommand extends SubjectCommand {
  public static final String NAME = "lookups";

  /** With direct reads, a contender that reads the disk for every lookup would take minutes. */
  private static final Duration COUNTING_LIMIT = Duration.ofSeconds(4);

  /** Where RocksDB's reads go while lookups are timed. */
  enum Reads {
    CACHED,
    DIRECT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--absent",
      split = ",",
      paramLabel = "PERCENT",
      description = "Share of lookups whose key is absent.")
  List<Double> absentPercents = List.of(100.0);

  @Option(names = "--contenders", split = ",", paramLabel = "NAME", description = "Who takes part.")
  List<Contender> contenders = List.of(Contender.values());

  @Option(
      names = "--reads",
      split = ",",
      paramLabel = "MODE",
      description = "Time with the data in the page cache, or without: ${COMPLETION-CANDIDATES}.")
  List<Reads> readModes = List.of(Reads.CACHED);

  @Option(names = "--times-only", description = "Skip the pass that counts reads.")
  boolean timesOnly;

  @Mixin TimingOptions timing = new TimingOptions();

  LookupsCommand() {}

  @Override
  void validate() throws IOException {
    super.validate();
    exclude("--lookups-file", "--absent");
    exclude("--db", "--contenders");
    require(
        absentPercents.stream().allMatch(percent -> percent >= 0 && percent <= 100),
        "--absent must be from 0 to 100");
    timing.validate(this);
  }

  @Override
  void measure(Subject subject, Optional<Lookups> own, Workspace workspace) throws Exception {
    boolean direct = subject.supportsDirectReads();
    if (!direct && readModes.contains(Reads.DIRECT)) {
      throw new BenchException(
          "%s does not support direct reads: leave out --reads direct, or use another disk",
          database == null ? parent : database);
    }
    Set<Contender> chosen =
        EnumSet.copyOf(database == null ? contenders : ExistingDatabase.CONTENDERS);
    subject.prepare(chosen);
    if (own.isPresent()) {
      Lookups lookups = own.get();
      String name =
          "%s from the file, %s of them absent"
              .formatted(
                  Units.count(lookups.size()), Units.count(lookups.absentBefore(lookups.size())));
      compare(subject, chosen, lookups, name, direct);
      return;
    }
    for (double percent : absentPercents) {
      compare(
          subject,
          chosen,
          subject.lookups().make(percent / 100),
          Units.percent(percent / 100) + " absent",
          direct);
    }
  }

  private void compare(
      Subject subject, Set<Contender> chosen, Lookups lookups, String name, boolean direct)
      throws Exception {
    Map<Contender, LookupCounts> counts =
        timesOnly ? Map.of() : count(subject, chosen, lookups, direct);
    for (Reads reads : readModes) {
      LookupTimes.Result times;
      try (Lineup lineup =
          new Lineup(subject, chosen, settings().withDirectReads(reads == Reads.DIRECT))) {
        times =
            new LookupTimes(lineup, lookups, progress())
                .measure(timing.threadCounts(), timing.pace());
      }
      println(
          "Lookups: %s, timed %s; every answer was checked"
              .formatted(
                  name, reads == Reads.DIRECT ? "with direct reads" : "from the page cache"));
      print(times, counts, direct);
    }
  }

  private Map<Contender, LookupCounts> count(
      Subject subject, Set<Contender> chosen, Lookups lookups, boolean direct) throws Exception {
    Map<Contender, LookupCounts> counts = new EnumMap<>(Contender.class);
    try (Progress.Stage stage = progress().start("Counting reads", chosen.size())) {
      for (Contender contender : chosen) {
        try (var counter = new LookupCounts.Counter(subject, contender, direct)) {
          counts.put(contender, counter.count(lookups, COUNTING_LIMIT));
        }
        stage.advance(1);
      }
    }
    return counts;
  }

  private void print(
      LookupTimes.Result times, Map<Contender, LookupCounts> counts, boolean direct) {
    Table<Entrant> table = TimeColumns.of(times, timing.threadCounts());
    if (!counts.isEmpty()) {
      countColumns()
          .forEach(
              column ->
                  table.figure(
                      column.getKey(),
                      row ->
                          column
                              .getValue()
                              .apply(Objects.requireNonNull(counts.get(row.contender())))));
      println("Counts: " + LookupCounts.provenance(counts.values(), direct));
    }
    TimeColumns.print(table, times, out());
  }

  private static List<Map.Entry<String, Function<LookupCounts, String>>> countColumns() {
    return List.of(
        Map.entry("lookups\ncounted", c -> Units.count(c.lookups())),
        Map.entry("reached\nRocksDB", c -> Units.percent(c.each((double) c.reachedRocksDb()))),
        Map.entry("blocks\nper 1,000", c -> Units.number(1_000 * c.each((double) c.blocks()))),
        Map.entry("bytes each\n(RocksDB)", c -> Units.number(c.each((double) c.fileBytes()))),
        Map.entry("bytes each\n(OS)", c -> Units.number(c.each(c.diskBytes()))),
        Map.entry("false\npositives", c -> Units.percent(c.falsePositiveRate())),
        Map.entry("segments", c -> c.segments() == 0 ? "-" : Units.count(c.segments())),
        Map.entry("filter\nmemory", c -> Units.bytes((double) c.filterBytes())));
  }
}
