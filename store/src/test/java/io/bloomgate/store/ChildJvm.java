package io.bloomgate.store;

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
            System.getProperty("java.class.path"),
            main.getName()));
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(home.resolve("output").toFile())
        .start();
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
