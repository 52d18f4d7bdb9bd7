package io.bloomgate.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** What a throwaway database server needs of the machine. */
public final class ServerFiles {
  /** Servers refuse to run as root. */
  public static final boolean ROOT = System.getProperty("user.name").equals("root");

  public static final String UNPRIVILEGED = "nobody";

  private ServerFiles() {}

  /** Looks on the PATH, and then elsewhere. Skips the test if the program is missing. */
  public static Path findProgram(String name, Stream<Path> elsewhere) throws IOException {
    Stream<Path> path =
        Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)).map(Path::of);
    Optional<Path> program =
        Stream.concat(path, elsewhere)
            .map(directory -> directory.resolve(name))
            .filter(Files::isExecutable)
            .findFirst();
    String missing = "The server program " + name + " is not installed";
    if (program.isEmpty() && Boolean.getBoolean("bloomgate.requireServers")) {
      throw new AssertionError(missing);
    }
    assumeTrue(program.isPresent(), missing);
    return program.orElseThrow().toRealPath();
  }

  /** Returns a new directory that the server's user owns. */
  public static Path newHome(String prefix) throws IOException {
    Path home = Files.createTempDirectory(prefix);
    if (ROOT) {
      Files.setOwner(
          home,
          home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED));
    }
    return home;
  }

  public static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  public static void delete(Path home) throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
  }
}
