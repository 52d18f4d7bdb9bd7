package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.duel.Arena;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.bench.ycsb.Binding;
import io.bloomgate.bench.ycsb.YcsbKeys;
import io.bloomgate.bench.ycsb.YcsbWorkload;
import java.util.EnumSet;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** Times each {@link YcsbWorkload}. */
@Command(
    name = "ycsb",
    description =
        "YCSB A to F, against RocksDB with the same total memory. --value-bytes is the size of a record.",
    modelTransformer = YcsbCommand.WithoutShape.class)
public final class YcsbCommand extends DatasetCommand {
  /** YCSB chooses the keys. */
  static final class WithoutShape implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      OptionSpec shape = command.findOption("--shape");
      return shape == null ? command : command.remove(shape);
    }
  }

  @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "What to run.")
  List<YcsbWorkload> workloads = List.of(YcsbWorkload.values());

  @Mixin TreeOption tree = new TreeOption();
  @Mixin TimingOptions timing = new TimingOptions(9, 250);

  YcsbCommand() {
    super(100, 10_000_000);
  }

  @Override
  void validate() {
    timing.validate(this);
    require(
        valueBytes % Binding.FIELDS == 0,
        "--value-bytes must be a multiple of " + Binding.FIELDS + ", the fields of a record");
  }

  @Override
  List<KeySpace> keySpaces() {
    return List.of(new YcsbKeys());
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Arena arena = new Arena(workspace, progress(), timing.threadCounts(), timing.pace());
    Testbed testbed = tree.testbed(this, data, settings(), workspace);
    DuelTable table = new DuelTable();
    for (YcsbWorkload workload : EnumSet.copyOf(workloads)) {
      table.add(workload, workload.describe(), arena.play("YCSB " + workload, workload, testbed));
    }
    table.printRatios(out(), "YCSB", "operations");
  }
}
