package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyFile;
import io.bloomgate.bench.data.ListedKeys;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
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

  @Mixin KeyFileOptions keyFiles = new KeyFileOptions();

  private @Nullable List<byte[]> wanted;

  /** Measures {@code data}, on the user's {@code own} lookups if there are any. */
  abstract void measure(Harness harness, StoredData data, @Nullable LookupStream own)
      throws Exception;

  @Override
  void measure(Harness harness, Dataset data) throws Exception {
    measureStored(harness, load(harness, data));
  }

  /** Lookups that all miss are nearly always spelled wrongly, and would show a false gain. */
  private void measureStored(Harness harness, StoredData data) throws Exception {
    LookupStream own = wanted == null ? null : data.lookups(wanted);
    if (own != null && own.absentShare() == 1) {
      harness.println(
          "Warning: none of the %s keys in %s is stored, so nothing was measured. Are they spelled as the stored keys are%s? If all your lookups do miss, leave out --lookups-file."
              .formatted(
                  Units.count(own.size()),
                  lookupsFile,
                  keyFiles.hex ? "" : ", or do they need --hex"));
      throw new BenchException("no key of --lookups-file is stored");
    }
    measure(harness, data, own);
  }

  @Override
  void validate() throws IOException {
    exclude("--keys-file", "--db", "--keys", "--shape");
    exclude("--db", "--keys", "--shape", "--value-bytes", "--tree");
    require(database != null || !given("--family"), "--family needs --db");
    require(
        lookupsFile == null || keysFile != null || database != null,
        "--lookups-file needs --keys-file or --db");
    require(
        !keyFiles.hex || keysFile != null || lookupsFile != null,
        "--hex needs --keys-file or --lookups-file");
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
    wanted = lookupsFile == null ? null : KeyFile.read(lookupsFile, keyFiles.hex);
    if (keysFile != null) {
      measureInWorkspace(ListedKeys.dataset(keysFile, keyFiles.hex, valueBytes, seed));
    } else if (database == null) {
      super.measureAll();
    } else {
      try (Harness harness = harness(spec, parent)) {
        StoredData data =
            new ExistingDatabase(database, family, options(), seed, harness.progress());
        harness.println("Data: " + data + "\nTree: " + data.shape());
        measureStored(harness, data);
      }
    }
  }
}
