package io.bloomgate.spring.support;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.ServerFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.postgresql.ds.PGSimpleDataSource;

/** A throwaway PgBouncer on loopback. Skips the test if the program is missing. */
public final class PgBouncer implements AutoCloseable {
  private final Path home;
  private final Process process;

  /** Connections through the pooler. */
  public final PGSimpleDataSource source = new PGSimpleDataSource();

  /** Each setting is a line of the section {@code [pgbouncer]}. */
  public PgBouncer(PGSimpleDataSource database, String... settings) throws IOException {
    Path program = ServerFiles.findProgram("pgbouncer", Stream.of(Path.of("/usr/sbin")));
    int port = ServerFiles.freePort();
    home = ServerFiles.newHome("bloomgate-pgbouncer-");
    Files.writeString(
        home.resolve("users"),
        "\"%s\" \"%s\"\n".formatted(database.getUser(), database.getPassword()));
    Files.writeString(
        home.resolve("ini"),
        """
        [databases]
        * = host=127.0.0.1 port=%d
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_file = users
        ignore_startup_parameters = extra_float_digits
        server_round_robin = 1
        %s
        %s
        """
            .formatted(
                database.getPortNumbers()[0],
                port,
                ServerFiles.ROOT ? "user = " + ServerFiles.UNPRIVILEGED : "",
                String.join("\n", settings)));
    source.setUrl("jdbc:postgresql://127.0.0.1:" + port + "/" + database.getDatabaseName());
    source.setUser(database.getUser());
    source.setPassword(database.getPassword());
    source.setPrepareThreshold(0);
    process =
        new ProcessBuilder(program.toString(), "ini")
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("log").toFile())
            .start();
    Eventually.await("PgBouncer", this::listens);
  }

  private boolean listens() throws IOException {
    if (!process.isAlive()) {
      throw new IOException("PgBouncer has ended: " + Files.readString(home.resolve("log")));
    }
    try {
      source.getConnection().close();
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  /** Returns the property that sends an application's pool through the pooler. */
  public String poolUrl() {
    return "spring.datasource.url=" + source.getUrl();
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    ServerFiles.delete(home);
  }
}
