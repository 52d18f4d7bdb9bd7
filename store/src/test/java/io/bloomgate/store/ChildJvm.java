package io.bloomgate.store;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/** Starts JVMs on the test's class path, which keep all their temporary files in one directory. */
final class ChildJvm {
  private final Path home;

  /** Unpacks RocksDB's library once, as each child would do it again and a killed one leave it. */
  ChildJvm(Path home) throws IOException {
    this.home = Files.createDirectories(home);
    String library = Environment.getJniLibraryFileName("rocksdb");
    try (InputStream in = RocksDB.class.getResourceAsStream("/" + library)) {
      Files.copy(in, home.resolve(library));
    }
  }

  Process start(Class<?> main, Object... arguments) throws IOException {
    return start(List.of(), main, arguments);
  }

  /** Takes a {@code launcher}, such as a shell, that runs the command that follows it. */
  Process start(List<String> launcher, Class<?> main, Object... arguments) throws IOException {
    return command(launcher, List.of(), main, arguments)
        .redirectErrorStream(true)
        .redirectOutput(home.resolve("output").toFile())
        .start();
  }

  /** As {@link #start}, with pipes for input and output, and options that override the usual. */
  Process converse(List<String> options, Class<?> main, Object... arguments) throws IOException {
    return command(List.of(), options, main, arguments).redirectErrorStream(true).start();
  }

  /** Returns the options that put another version of rocksdbjni in place of the store's. */
  static List<String> withRocksDb(String version) {
    Path jar = Path.of("target", "old-rocksdb", "rocksdbjni-" + version + ".jar").toAbsolutePath();
    return List.of(
        "-Djava.library.path=" + jar.getParent(),
        "-cp",
        jar + File.pathSeparator + System.getProperty("java.class.path"));
  }

  private ProcessBuilder command(
      List<String> launcher, List<String> options, Class<?> main, Object... arguments) {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xms32m",
            "-Xmx32m",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:ErrorFile=" + home.resolve("crash.log"),
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.library.path=" + home,
            "-Djava.io.tmpdir=" + home,
            "-cp",
            System.getProperty("java.class.path")));
    command.addAll(options);
    command.add(main.getName());
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    return new ProcessBuilder(command);
  }

  /** Returns what the latest child has printed. */
  String output() throws IOException {
    return Files.readString(home.resolve("output"));
  }

  /** Waits for the child, fails unless it ended normally, and returns what it printed. */
  String finish(Process child) throws IOException, InterruptedException {
    try {
      if (child.waitFor() != 0) {
        throw new AssertionError("The child ended with " + child.exitValue() + ":\n" + output());
      }
      return output();
    } finally {
      child.destroyForcibly();
    }
  }
}
