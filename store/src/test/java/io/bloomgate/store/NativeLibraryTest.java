package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.StringAppendOperator;

/** The first call of a program, in a JVM of its own. */
class NativeLibraryTest {
  @TempDir Path root;

  static final class Program {
    private Program() {}

    public static void main(String[] arguments) {
      // Twice, as a failure must be the same the second time.
      for (int i = 0; i < 2; i++) {
        try (var store =
            KeyValueStore.builder(Path.of(arguments[0]))
                .mergeOperator(new StringAppendOperator(','))
                .open(Codec.utf8(), Codec.utf8())) {
          store.merge("list", "a");
          System.out.println(store.get("list"));
        } catch (StoreException e) {
          System.out.println(e.reason() + " " + e.getMessage());
        }
      }
    }
  }

  static final class Halts {
    private Halts() {}

    public static void main(String[] arguments) {
      KeyValueStore.open(Path.of(arguments[0])).put(new byte[1], new byte[1]);
      Runtime.getRuntime().halt(0);
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "cannot delete a loaded library")
  void haltedJvmLeavesNothingInTheTemporaryDirectory() throws Exception {
    Path temporary = Files.createDirectory(root.resolve("temporary"));
    List<String> options =
        List.of("-Djava.io.tmpdir=" + temporary, "-Djava.library.path=" + temporary);
    new RocksJvms(root.resolve("jvm")).startWith(options, Halts.class, root.resolve("db")).finish();
    assertThat(temporary).isEmptyDirectory();
  }

  private List<String> run(List<String> options) throws Exception {
    String output =
        new RocksJvms(root.resolve("jvm"))
            .startWith(options, Program.class, root.resolve("db"))
            .finish();
    return output.lines().filter(line -> !line.startsWith("WARNING")).toList();
  }

  @Test
  void nativeObjectCanBeAnArgumentOfTheBuilder() throws Exception {
    assertThat(run(List.of())).containsExactly("a", "a,a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"6.29.5", "10.1.3"})
  void olderRocksDbOnTheClassPathIsNamed(String version) throws Exception {
    assertThat(run(RocksJvms.withRocksDb(version)))
        .hasSize(2)
        .allMatch(line -> line.matches("REFUSED .*needs rocksdbjni 11.8.*" + version + ".*"));
    assertThat(root.resolve("db")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void missingTemporaryDirectoryIsNamed(boolean libraryIsInstalled) throws Exception {
    Path missing = root.resolve("missing");
    Path libraries = libraryIsInstalled ? root.resolve("jvm") : missing;
    assertThat(run(List.of("-Djava.io.tmpdir=" + missing, "-Djava.library.path=" + libraries)))
        .hasSize(2)
        .allMatch(line -> line.matches("IO .*temporary directory.*java.io.tmpdir.*missing.*"));
  }
}
