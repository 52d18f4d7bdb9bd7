package io.bloomgate.dao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.jdbc.MysqlDataSource;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import io.bloomgate.testing.ServerFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.mariadb.jdbc.MariaDbDataSource;

/** A throwaway MariaDB server on loopback, which is removed when the JVM ends. */
final class MariaDb {
  /** Other users of the machine can reach loopback too. */
  static final String PASSWORD = UUID.randomUUID().toString();

  private static MariaDb shared;

  private final Path home = ServerFiles.newHome("bloomgate-mariadb-");
  final int port = ServerFiles.freePort();
  private Process server;
  private int databases;

  private MariaDb() throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
  }

  /** Returns the JVM's server. Skips the test if there are no server programs. */
  static synchronized MariaDb shared() throws Exception {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  static MariaDb start(String... settings) throws Exception {
    Path daemon = ServerFiles.findProgram("mariadbd", Stream.of(Path.of("/usr/sbin")));
    Path install = ServerFiles.findProgram("mariadb-install-db", Stream.of());
    MariaDb db = new MariaDb();
    Process installing = db.command(install, "--skip-test-db").start();
    String output = new String(installing.getInputStream().readAllBytes(), UTF_8);
    if (installing.waitFor() != 0) {
      throw new IOException("mariadb-install-db failed: " + output);
    }
    Path first = db.home.resolve("first.sql");
    Files.writeString(
        first, "GRANT ALL ON *.* TO admin IDENTIFIED BY '" + PASSWORD + "' WITH GRANT OPTION;\n");
    ProcessBuilder command =
        db.command(
            daemon,
            "--bind-address=127.0.0.1",
            "--port=" + db.port,
            "--socket=" + db.home.resolve("socket"),
            "--init-file=" + first,
            "--skip-name-resolve",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-file-per-table=0",
            "--innodb-lock-wait-timeout=10",
            "--skip-sync-frm");
    command.command().addAll(List.of(settings));
    db.server = command.redirectOutput(db.home.resolve("log").toFile()).start();
    db.awaitConnection();
    return db;
  }

  private ProcessBuilder command(Path program, String... options) {
    List<String> line = new ArrayList<>();
    line.addAll(List.of(program.toString(), "--no-defaults", "--datadir=" + home.resolve("data")));
    if (ServerFiles.ROOT) {
      line.add("--user=" + ServerFiles.UNPRIVILEGED);
    }
    line.addAll(List.of(options));
    return new ProcessBuilder(line).directory(home.toFile()).redirectErrorStream(true);
  }

  private void awaitConnection() throws Exception {
    Eventually.await("mariadbd", () -> !server.isAlive() || accepts());
    if (!server.isAlive()) {
      throw new IOException("mariadbd has ended: " + Files.readString(home.resolve("log")));
    }
  }

  private boolean accepts() {
    try {
      source(url("mariadb", "")).getConnection().close();
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  /** Returns the URL of a new database. The driver is {@code mariadb} or {@code mysql}. */
  synchronized String newDatabase(String driver) throws SQLException {
    String name = "test" + ++databases;
    Postgres.execute(source(url(driver, "")), "CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
    return url(driver, name);
  }

  private String url(String driver, String database) {
    return "jdbc:%s://127.0.0.1:%d/%s?sslMode=%s"
        .formatted(driver, port, database, driver.equals("mysql") ? "DISABLED" : "disable");
  }

  static DataSource source(String url) throws SQLException {
    return source(url, "admin");
  }

  static DataSource source(String url, String user) throws SQLException {
    String withLogin = url + "&user=" + user + "&password=" + PASSWORD;
    if (url.startsWith("jdbc:mariadb:")) {
      return new MariaDbDataSource(withLogin);
    }
    MysqlDataSource source = new MysqlDataSource();
    source.setUrl(withLogin);
    return source;
  }

  /** Stops the server and deletes its files. */
  synchronized void remove() {
    if (server != null) {
      server.destroyForcibly().onExit().join();
    }
    try {
      if (Files.exists(home)) {
        ServerFiles.delete(home);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
