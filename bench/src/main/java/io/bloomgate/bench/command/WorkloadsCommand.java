package io.bloomgate.bench.command;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyFile;
import io.bloomgate.bench.data.ListedKeys;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.duel.Arena;
import io.bloomgate.bench.duel.Churn;
import io.bloomgate.bench.duel.Deduplication;
import io.bloomgate.bench.duel.ReadsWhileWriting;
import io.bloomgate.bench.duel.SpellCheck;
import io.bloomgate.bench.harness.Names;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Times whole workloads. */
@Command(
    name = "workloads",
    description =
        "Deduplication, a spell check, churn, and reads while writing, against RocksDB with the same total memory.")
public final class WorkloadsCommand extends DatasetCommand {
  enum Workload {
    DEDUP,
    CHURN,
    READS_WHILE_WRITING,
    SPELL;

    @Override
    public String toString() {
      return Names.of(this);
    }
  }

  @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "What to run.")
  List<Workload> workloads = List.of(Workload.values());

  @Option(names = "--dictionary", paramLabel = "FILE", description = "The words that spell stores.")
  Path dictionary = Path.of("/usr/share/dict/american-english-insane");

  @Option(names = "--words", paramLabel = "FILE", description = "The words that spell looks up.")
  Path words = Path.of("/usr/share/dict/ngerman");

  @Mixin TreeOption tree = new TreeOption();
  @Mixin TimingOptions timing = new TimingOptions(9, 250);

  /** Read before any work, so that a bad file does not end the run at its last row. */
  private @Nullable Spelling spelling;

  private record Spelling(Dataset dictionary, SpellCheck check) {}

  WorkloadsCommand() {
    super(100, 10_000_000);
  }

  @Override
  void validate() {
    timing.validate(this);
    if (workloads.contains(Workload.SPELL)) {
      requireWordList(dictionary, "wamerican-insane", "--dictionary");
      requireWordList(words, "wngerman", "--words");
      Dataset stored = ListedKeys.dataset(dictionary, Dataset.MIN_VALUE_BYTES, seed);
      spelling = new Spelling(stored, SpellCheck.of(stored, KeyFile.read(words)));
    }
  }

  private void requireWordList(Path file, String debianPackage, String option) {
    require(
        Files.exists(file),
        "%s does not exist: install Debian's %s, name a word list with %s, or leave spell out of --workloads"
            .formatted(file, debianPackage, option));
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Arena arena = new Arena(workspace, progress(), timing.threadCounts(), timing.pace());
    DuelTable table = new DuelTable();
    Testbed testbed = null;
    for (Workload workload : EnumSet.copyOf(workloads)) {
      String name = workload.toString();
      if (workload == Workload.SPELL) {
        Spelling spell = requireNonNull(spelling);
        Testbed stored =
            new Testbed(spell.dictionary(), tree.layout, settings(), workspace, progress());
        table.add(name, describe(spell), arena.play(name, spell.check(), stored));
        continue;
      }
      if (testbed == null) {
        testbed = tree.testbed(this, data, settings(), workspace);
      }
      switch (workload) {
        case DEDUP ->
            table.add(name, "putIfAbsent, 90% new", arena.play(name, new Deduplication(), testbed));
        case CHURN ->
            table.add(name, "40% delete, 40% put, 20% get", arena.play(name, new Churn(), testbed));
        default ->
            table.add(
                name,
                "get, 90% absent, beside "
                    + Units.count(ReadsWhileWriting.PUTS_A_SECOND)
                    + " puts/s",
                arena.play(name, new ReadsWhileWriting(), testbed));
      }
    }
    table.printRatios(out(), "workload", "operations");
  }

  private static String describe(Spelling spell) {
    Lookups words = spell.check().words();
    return "%s words among %s, %s absent"
        .formatted(
            Units.count(words.size()),
            Units.count(spell.dictionary().size()),
            Units.percent(words.absentShare()));
  }
}
