package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.experiment.CachedReads;
import io.bloomgate.bench.experiment.CachedReads.Popularity;
import io.bloomgate.bench.experiment.LookupTimes.Entrant;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints {@link CachedReads}. */
@Command(
    name = "cache",
    description = "Reads of stored keys, against RocksDB with the same total cache memory.")
public final class CacheCommand extends DatasetCommand {
  @Option(
      names = "--popularity",
      split = ",",
      paramLabel = "NAME",
      description = "Which keys are read.")
  List<Popularity> popularities = List.of(Popularity.values());

  @Mixin TreeOption tree = new TreeOption();
  @Mixin TimingOptions timing = new TimingOptions();

  CacheCommand() {
    super(100, 10_000_000);
  }

  @Override
  void validate() {
    timing.validate(this);
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Settings settings = settings().withCacheBytes(Settings.USUAL_CACHE_BYTES);
    Testbed testbed = tree.testbed(this, data, settings, workspace);
    println(
        "Caches: %s in all for each contender"
            .formatted(Units.bytes((double) (settings.cacheBytes() + Settings.BLOCK_CACHE_BYTES))));
    for (Popularity popularity : popularities) {
      CachedReads reads =
          CachedReads.measure(
              testbed, popularity, timing.threadCounts(), timing.pace(), progress());
      println("Reads: " + popularity);
      Table<Entrant> table =
          TimeColumns.of(reads.times(), timing.threadCounts())
              .figure(
                  "value cache\nhits",
                  row ->
                      row.contender() == Contender.BLOOMGATE
                          ? Units.percent(reads.hitRate())
                          : "-");
      TimeColumns.print(table, reads.times(), out());
    }
  }
}
