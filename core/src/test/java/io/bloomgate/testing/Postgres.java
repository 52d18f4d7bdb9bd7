package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A throwaway PostgreSQL cluster on loopback, which is removed when the JVM ends. The tests of
 * other modules get it from the test jar.
 */
public final class Postgres {

  /** Other users of the machine can reach loopback too. */
  private static final String PASSWORD = UUID.randomUUID().toString();

  private static Postgres shared;

  private final Path programs;
  private final List<String> settings;
  private final Path home;
  private final int port;
  private int schemas;

  private Postgres(Path programs, String... settings) throws IOException {
    this.settings = List.of(settings);
    this.programs = programs;
    this.home = ServerFiles.newHome("bloomgate-postgres-");
    this.port = ServerFiles.freePort();
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
  }

  /** Returns the JVM's cluster. Skips the test if there are no server programs. */
  public static synchronized Postgres shared() throws IOException {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  /** As {@link #shared}, for a new cluster. Each setting is a {@code name=value} with no space. */
  public static Postgres start(String... settings) throws IOException {
    Postgres cluster = new Postgres(findInitdb().getParent(), settings);
    Files.writeString(cluster.home.resolve("password"), PASSWORD);
    cluster.run(
        "initdb -D data -U admin -A password --pwfile=password -E UTF8 --locale=C -N".split(" "));
    cluster.launch();
    return cluster;
  }

  private static Path findInitdb() throws IOException {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    Stream<Path> debian =
        Stream.of(versions == null ? new File[0] : versions)
            .sorted(Comparator.reverseOrder())
            .map(version -> version.toPath().resolve("bin"));
    return ServerFiles.findProgram("initdb", debian);
  }

  private void launch() throws IOException {
    StringBuilder options = new StringBuilder("-F -h 127.0.0.1 -p " + port);
    options.append(" -c unix_socket_directories= -c wal_level=logical");
    settings.forEach(setting -> options.append(" -c ").append(setting));
    run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options.toString(), "start");
  }

  private void stop(String mode) throws IOException {
    run("pg_ctl", "-D", "data", "-m", mode, "-w", "stop");
  }

  /** Shuts the server down cleanly, and starts it on the same port. */
  public void restart() throws IOException {
    stop("fast");
    launch();
  }

  /** Stops the server with no checkpoint, and has it recover on the same port. */
  public void crash() throws IOException {
    stop("immediate");
    launch();
  }

  public int port() {
    return port;
  }

  /** Starts a standby of this cluster, which shares its password. */
  public Postgres replica() throws IOException {
    Postgres replica = new Postgres(programs);
    String primary = "host=127.0.0.1 user=admin port=" + port;
    replica.run("pg_basebackup", "-D", "data", "-R", "-N", "-c", "fast", "-d", primary);
    replica.launch();
    return replica;
  }

  private void run(String... command) throws IOException {
    List<String> line = new ArrayList<>(List.of(command));
    line.set(0, programs.resolve(command[0]).toString());
    if (ServerFiles.ROOT) {
      line.addAll(0, List.of("runuser", "-u", ServerFiles.UNPRIVILEGED, "--"));
    }
    ProcessBuilder builder = new ProcessBuilder(line).directory(home.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("PGPASSWORD", PASSWORD);
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command[0] + " failed: " + output);
    }
  }

  /** Stops the server and deletes its files. */
  public synchronized void remove() {
    if (!Files.exists(home)) {
      return;
    }
    try {
      if (Files.exists(home.resolve("data/postmaster.pid"))) {
        stop("immediate");
      }
      ServerFiles.delete(home);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the superuser's connections to a new, empty schema. */
  public synchronized PGSimpleDataSource newSchema() throws SQLException {
    PGSimpleDataSource source = source("admin", "test" + ++schemas);
    execute(source, "CREATE SCHEMA " + source.getCurrentSchema());
    return source;
  }

  /** Returns the superuser's connections to a new, empty database. */
  public PGSimpleDataSource newDatabase() throws SQLException {
    return newDatabase("");
  }

  /** As the other, with the options of {@code CREATE DATABASE}. */
  public synchronized PGSimpleDataSource newDatabase(String options) throws SQLException {
    PGSimpleDataSource source = source("admin", "public");
    String name = "test" + ++schemas;
    execute(source, "CREATE DATABASE " + name + " " + options);
    source.setDatabaseName(name);
    return source;
  }

  /** Returns connections as a new role that may only read the schema's tables. */
  public PGSimpleDataSource newReader(String schema) throws SQLException {
    String role = schema + "_reader";
    execute(
        source("admin", schema),
        "CREATE ROLE " + role + " LOGIN PASSWORD '" + PASSWORD + "'",
        "GRANT USAGE ON SCHEMA " + schema + " TO " + role,
        "GRANT SELECT ON ALL TABLES IN SCHEMA " + schema + " TO " + role);
    return source(role, schema);
  }

  public PGSimpleDataSource source(String role, String schema) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl("jdbc:postgresql://127.0.0.1:" + port + "/postgres");
    source.setUser(role);
    source.setPassword(PASSWORD);
    source.setCurrentSchema(schema);
    return source;
  }

  public static void execute(DataSource source, String... statements) throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
