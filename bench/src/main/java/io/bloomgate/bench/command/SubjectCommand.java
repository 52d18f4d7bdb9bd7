package io.bloomgate.bench.command;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyFile;
import io.bloomgate.bench.data.ListedKeys;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that measures lookups, in generated data or in the user's own. */
abstract class SubjectCommand extends DatasetCommand {
  @Option(
      names = "--keys-file",
      paramLabel = "FILE",
      description = "Store these keys: UTF-8, one a line.")
  @Nullable Path keysFile;

  @Option(
      names = "--db",
      paramLabel = "DIR",
      description = "Measure on this RocksDB database, without changing it.")
  @Nullable Path database;

  @Option(names = "--family", paramLabel = "NAME", description = "The column family of --db.")
  String family = "default";

  @Option(
      names = "--lookups-file",
      paramLabel = "FILE",
      description = "Look up these keys, in this order: UTF-8, one a line.")
  @Nullable Path lookupsFile;

  @Mixin TreeOption tree = new TreeOption();

  SubjectCommand() {
    super(100, 10_000_000);
  }

  /** Measures {@code subject}, on the user's {@code lookups} if there are any. */
  abstract void measure(Subject subject, Optional<Lookups> lookups, Workspace workspace)
      throws Exception;

  @Override
  final void measure(Dataset data, Workspace workspace) throws Exception {
    measure(tree.testbed(this, data, settings(), workspace), Optional.empty(), workspace);
  }

  @Override
  void validate() throws IOException {
    exclude("--keys-file", "--db", "--keys", "--shape");
    exclude("--db", "--keys", "--shape", "--value-bytes", "--tree");
    require(database != null || !given("--family"), "--family needs --db");
    require(
        lookupsFile == null || keysFile != null || database != null,
        "--lookups-file needs --keys-file or --db");
    requireOutsideDatabase("--dir", parent);
  }

  /** Refuses a directory to write to, which need not exist yet, inside the user's database. */
  final void requireOutsideDatabase(String option, Path directory) throws IOException {
    if (database != null) {
      ExistingDatabase.requireAt(database);
      Path existing = Workspace.nearestExisting(directory);
      require(
          !existing.toRealPath().startsWith(database.toRealPath()),
          option + " must be outside --db, which is never written to");
    }
  }

  @Override
  final void measureAll() throws Exception {
    if (keysFile == null && database == null) {
      super.measureAll();
      return;
    }
    List<byte[]> wanted = lookupsFile == null ? null : KeyFile.read(lookupsFile);
    Dataset listed = keysFile == null ? null : ListedKeys.dataset(keysFile, valueBytes, seed);
    printMachine();
    try (Workspace workspace = Workspace.in(parent)) {
      Subject subject =
          listed != null
              ? new Testbed(listed, tree.layout, settings(), workspace, progress())
              : new ExistingDatabase(
                  requireNonNull(database), family, settings(), seed, progress());
      println("Data: " + subject.describe());
      println("Tree: " + subject.shape());
      measure(
          subject,
          wanted == null ? Optional.empty() : Optional.of(subject.lookups(wanted)),
          workspace);
    }
  }
}
