package io.bloomgate.bench.cli;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.data.PrefixedKeys;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.scenario.ReadCounts;
import io.bloomgate.bench.scenario.ScanCase;
import io.bloomgate.bench.scenario.ScanComparison;
import io.bloomgate.bench.scenario.Scenario;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The disk-avoidance benchmark. */
@Command(
    name = "lookups",
    description = "Time and disk reads of the same lookups through each contender (the default).")
final class LookupsCommand extends OwnDataCommand {

  /** With direct reads, a contender that reads the disk for every lookup would take minutes. */
  private static final Duration COUNTING_LIMIT = Duration.ofSeconds(4);

  /** Where RocksDB's reads go while lookups are timed. */
  enum ReadMode {
    CACHED,
    DIRECT;

    @Override
    public String toString() {
      return Printable.name(this);
    }
  }

  @Option(
      names = "--absent",
      split = ",",
      paramLabel = "PERCENT",
      description = "Share of lookups whose key is absent.")
  List<Double> absentPercents = List.of(100.0);

  @Option(names = "--contenders", split = ",", paramLabel = "NAME", description = "Who takes part.")
  List<EngineKind> contenders = List.of(EngineKind.values());

  @Option(
      names = "--reads",
      split = ",",
      paramLabel = "MODE",
      description = "Time with the data in the page cache, or without: ${COMPLETION-CANDIDATES}.")
  List<ReadMode> readModes = List.of(ReadMode.CACHED);

  @Option(names = "--times-only", description = "Skip the pass that counts reads.")
  boolean timesOnly;

  @Option(
      names = "--scans",
      arity = "0..1",
      split = ",",
      fallbackValue = "empty-fixed,empty-delimited,deleted,find-1,find-10,find-1000,puts",
      paramLabel = "CASE",
      description =
          "Prefix scans in place of gets: all cases, or some of ${COMPLETION-CANDIDATES}.")
  @Nullable List<ScanCase> scans;

  @Mixin TimingOptions timing = new TimingOptions(11, 200);

  @Override
  void validate() throws IOException {
    super.validate();
    exclude("--lookups-file", "--absent");
    exclude("--db", "--contenders");
    require(
        absentPercents.stream().allMatch(percent -> percent >= 0 && percent <= 100),
        "--absent must be from 0 to 100");
    exclude("--scans", "--db", "--keys-file", "--shape", "--absent", "--contenders");
    require(
        scans == null
            || !scans.contains(ScanCase.FIND_1000)
            || Collections.min(keyCounts) >= PrefixedKeys.CYCLE_KEYS,
        "--scans find-1000 needs --keys of at least " + PrefixedKeys.CYCLE_KEYS);
  }

  @Override
  List<? extends KeySpace> keySpaces() {
    return scans == null ? shapes : scans.stream().map(ScanCase::keys).distinct().toList();
  }

  @Override
  void measure(Harness harness, Dataset data) throws Exception {
    if (scans == null) {
      super.measure(harness, data);
      return;
    }
    LoadedData loaded = load(harness, data);
    requireReadModes(loaded);
    ScanComparison comparison = new ScanComparison(harness, loaded);
    for (ScanCase scanCase : EnumSet.copyOf(scans)) {
      if (scanCase.keys() == data.shape()) {
        compareScans(harness, comparison, scanCase, loaded.supportsDirectReads());
      }
    }
  }

  @Override
  void measure(Harness harness, StoredData data, @Nullable LookupStream own) throws Exception {
    requireReadModes(data);
    if (own != null) {
      String name =
          "%s from the file, %s of them absent"
              .formatted(Units.count(own.size()), Units.count(own.absentBefore(own.size())));
      compare(harness, data, name, (share, limit) -> own, 0);
      return;
    }
    for (double percent : absentPercents) {
      compare(
          harness, data, Units.percent(percent / 100) + " absent", data.lookups(), percent / 100);
    }
  }

  private void requireReadModes(StoredData data) throws Exception {
    if (readModes.contains(ReadMode.DIRECT) && !data.supportsDirectReads()) {
      throw new BenchException(
          "%s does not support direct reads: leave out --reads direct, or use another disk",
          location());
    }
  }

  private void compare(
      Harness harness, StoredData data, String name, LookupSource source, double share)
      throws Exception {
    List<EngineKind> kinds =
        database == null ? List.copyOf(EnumSet.copyOf(contenders)) : ExistingDatabase.KINDS;
    List<String> labels = kinds.stream().map(EngineKind::label).toList();
    List<String> peers = EngineKind.PEER_LABELS.stream().filter(labels::contains).toList();
    boolean direct = data.supportsDirectReads();
    Map<String, ReadCounts> counts = new HashMap<>();
    Map<String, Long> filterBytes = new HashMap<>();
    if (!timesOnly) {
      List<LookupStream> stream = List.of(source.make(share, Integer.MAX_VALUE));
      for (EngineKind kind : kinds) {
        filterBytes.put(kind.label(), data.filterBytes(kind));
        counts.put(
            kind.label(),
            ReadCounts.of(harness, data, kind, direct, false, stream, COUNTING_LIMIT).get(0));
      }
    }
    for (ReadMode mode : readModes) {
      Timings timings =
          Scenario.gets(name, source, share)
              .time(harness, timing.schedule(), data, kinds, mode == ReadMode.DIRECT);
      printHeading(harness, "Lookups: " + name, mode, counts, direct);
      harness.println(
          timings.table(
              peers.isEmpty() ? labels.subList(0, 1) : peers,
              (timed, row) -> {
                ReadCounts counted = counts.get(timed.label());
                if (counted != null) {
                  addCounts(row, counted)
                      .percent("false\npositives", counted.falsePositiveRate())
                      .figure(
                          "segments",
                          counted.segments().isEmpty()
                              ? "-"
                              : Units.count(counted.segments().size()))
                      .bytes("filter\nmemory", requireNonNull(filterBytes.get(timed.label())));
                }
              }));
    }
  }

  private void compareScans(
      Harness harness, ScanComparison comparison, ScanCase scanCase, boolean direct)
      throws Exception {
    Map<String, ReadCounts> counts =
        timesOnly || !scanCase.isAbsent() ? Map.of() : comparison.count(direct, COUNTING_LIMIT);
    for (ReadMode mode : readModes) {
      Timings timings = comparison.time(scanCase, timing.schedule(), mode == ReadMode.DIRECT);
      printHeading(harness, "Case " + scanCase + ": " + scanCase.title(), mode, counts, direct);
      harness.println(
          timings.table(
              comparison.peers(),
              (timed, row) -> {
                ScanCase.Filters filters = ScanComparison.filters(timed);
                row.label("Bloomgate's\nshapes", filters.shapes())
                    .bytes("their\nmemory", filters.bytes());
                row.percent("skipped", filters.skipped());
                ReadCounts counted = counts.get(timed.label());
                if (counted != null) {
                  addCounts(row, counted)
                      .number(
                          "bytes avoided\n(OS)",
                          ScanComparison.bytesAvoided(counts, timed.label()));
                }
                if (scanCase == ScanCase.DELETED) {
                  row.label("healing", filters.healing());
                }
              }));
    }
  }

  private static void printHeading(
      Harness harness, String what, ReadMode mode, Map<String, ReadCounts> counts, boolean direct) {
    String reads = mode == ReadMode.DIRECT ? "with direct reads" : "from the page cache";
    harness.println("%s, timed %s; every answer was checked".formatted(what, reads));
    if (!counts.isEmpty()) {
      harness.println("Counts: " + ReadCounts.provenance(counts.values(), direct));
    }
  }

  private static TextTable addCounts(TextTable row, ReadCounts c) {
    return row.count("lookups\ncounted", c.lookups())
        .percent("reached\nRocksDB", c.each((double) c.reachedRocksDb()))
        .number("blocks for\n1,000 lookups", 1_000 * c.each((double) c.blocks()))
        .number("bytes each\n(RocksDB)", c.each((double) c.fileBytes()))
        .number("bytes each\n(OS)", c.each(c.diskBytes()));
  }
}
