package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Layout;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.Workspace;
import picocli.CommandLine.Option;

/** The option of the commands that start from a loaded database. */
final class TreeOption {
  @Option(
      names = "--tree",
      paramLabel = "TREE",
      description = "How the keys are spread over RocksDB's levels: ${COMPLETION-CANDIDATES}.")
  Layout layout = Layout.LEVELED;

  Tree load(DatasetCommand command, Dataset data, Workspace workspace) throws Exception {
    return Tree.load(data, layout, workspace, command.progress());
  }

  /** Loads the data, and says what shape the tree took. */
  Testbed testbed(DatasetCommand command, Dataset data, Settings settings, Workspace workspace)
      throws Exception {
    Testbed testbed = new Testbed(data, layout, settings, workspace, command.progress());
    command.println("Tree: " + testbed.shape());
    return testbed;
  }
}
