package io.bloomgate.store;

import io.bloomgate.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/** Starts child JVMs that use RocksDB, with a small heap and all their files in one directory. */
final class RocksJvms {
  private final Path home;

  /** Unpacks RocksDB's library once, as each child would do it again and a killed one leave it. */
  RocksJvms(Path home) throws IOException {
    this.home = Files.createDirectories(home);
    String library = Environment.getJniLibraryFileName("rocksdb");
    try (InputStream in = RocksDB.class.getResourceAsStream("/" + library)) {
      Files.copy(in, home.resolve(library));
    }
  }

  /** Returns the options that put another version of rocksdbjni in place of the store's. */
  static List<String> withRocksDb(String version) {
    Path jar = Path.of("target", "old-rocksdb", "rocksdbjni-" + version + ".jar").toAbsolutePath();
    return List.of(
        "-Djava.library.path=" + jar.getParent(),
        "-cp",
        jar + File.pathSeparator + System.getProperty("java.class.path"));
  }

  ChildJvm start(Class<?> main, Object... arguments) throws IOException {
    return startWith(List.of(), main, arguments);
  }

  /** Takes JVM options that override the usual ones. */
  ChildJvm startWith(List<String> options, Class<?> main, Object... arguments) throws IOException {
    return new ChildJvm(command(options, main, arguments));
  }

  /** Takes a {@code launcher}, such as a shell, that runs the command that follows it. */
  ChildJvm startUnder(List<String> launcher, Class<?> main, Object... arguments)
      throws IOException {
    ProcessBuilder command = command(List.of(), main, arguments);
    command.command().addAll(0, launcher);
    return new ChildJvm(command);
  }

  private ProcessBuilder command(List<String> options, Class<?> main, Object... arguments) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "-Xms32m",
                "-Xmx32m",
                "-XX:+AlwaysPreTouch",
                "-XX:ErrorFile=" + home.resolve("crash.log"),
                "-Dbloomgate.seed=" + Long.getLong("bloomgate.seed", 1),
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.library.path=" + home,
                "-Djava.io.tmpdir=" + home));
    all.addAll(options);
    return ChildJvm.command(all, main, arguments).redirectErrorStream(true);
  }
}
