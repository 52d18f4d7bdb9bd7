package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyFile;
import io.bloomgate.bench.data.ListedKeys;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that measures lookups, in generated data or in the user's own. */
abstract class OwnDataCommand extends DatasetCommand.OnTree {
  @Option(names = "--keys-file", paramLabel = "FILE", description = "Store these keys, one a line.")
  @Nullable Path keysFile;

  @Option(names = "--db", paramLabel = "DIR", description = "Measure on this database, read-only.")
  @Nullable Path database;

  @Option(names = "--family", paramLabel = "NAME", description = "The column family of --db.")
  String family = "default";

  @Option(names = "--lookups-file", paramLabel = "FILE", description = "Look up these, in order.")
  @Nullable Path lookupsFile;

  private @Nullable List<byte[]> wanted;

  /** Measures {@code data}, on the user's {@code own} lookups if there are any. */
  abstract void measure(Harness harness, StoredData data, @Nullable LookupStream own)
      throws Exception;

  @Override
  void measure(Harness harness, Dataset data) throws Exception {
    LoadedData loaded = load(harness, data);
    measure(harness, loaded, wanted == null ? null : loaded.lookups(wanted));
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

  /** Returns where the data lies. */
  final Path location() {
    return database == null ? parent : database;
  }

  @Override
  final void measureAll() throws Exception {
    wanted = lookupsFile == null ? null : KeyFile.read(lookupsFile);
    if (keysFile != null) {
      measureInWorkspace(ListedKeys.dataset(keysFile, valueBytes, seed));
    } else if (database == null) {
      super.measureAll();
    } else {
      try (Harness harness = harness(spec, parent)) {
        StoredData data =
            new ExistingDatabase(database, family, options(), seed, harness.progress());
        harness.println("Data: " + data + "\nTree: " + data.shape());
        measure(harness, data, wanted == null ? null : data.lookups(wanted));
      }
    }
  }
}
