package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.postgresql.ds.PGSimpleDataSource;

/** A new schema with the table {@code users}, and a plain SQL client that no gate knows of. */
abstract class FeedFixture {

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  Postgres server;
  PGSimpleDataSource source;
  Connection client;

  Postgres server() throws Exception {
    return Postgres.shared();
  }

  @BeforeEach
  void createSchema() throws Exception {
    server = server();
    source = server.newSchema();
    client = connect();
    sql("CREATE TABLE users (id bigint PRIMARY KEY, name text)", "INSERT INTO users VALUES (1)");
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    open.push(resource);
    return resource;
  }

  Connection connect() throws SQLException {
    return closing(source.getConnection());
  }

  void sql(String... statements) throws SQLException {
    run(client, statements);
  }

  static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String text : statements) {
        statement.execute(text);
      }
    }
  }

  /** Returns a connection whose transaction has run the statements, and is still open. */
  Connection begin(String... statements) throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    run(connection, statements);
    return connection;
  }

  String value(String query) throws SQLException {
    try (Statement statement = client.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.next() ? rows.getString(1) : null;
    }
  }

  long count(String from) throws SQLException {
    return Long.parseLong(value("SELECT count(*) FROM " + from));
  }

  PostgresFeed.Builder feeds() {
    return feeds(source.getUrl());
  }

  PostgresFeed.Builder feeds(String url) {
    return PostgresFeed.builder(url, source.getUser(), source.getPassword());
  }

  /** Feeds that never leave a lookup to the database by choice, which would hide a missed key. */
  PostgresFeed.Builder strict() {
    return feeds().alwaysFence();
  }

  /** With a rate so low that a missed key is not found by chance. */
  <K> Gate<K> build(Codec<K> codec, PostgresFeed<K> feed) {
    return closing(
        Gate.builder(codec)
            .keys(feed.keys())
            .changes(feed)
            .autoCommit()
            .falsePositiveRate(1e-6)
            .build());
  }

  Gate<Long> gate(PostgresFeed<Long> feed) throws Exception {
    Gate<Long> gate = build(Codec.int64(), feed);
    awaitFiltering(gate);
    return gate;
  }

  Gate<Long> gate(String table) throws Exception {
    return gate(strict().int64(table, "id"));
  }

  /** Returns whether the gate calls the key absent. */
  static <K> boolean skips(Gate<K> gate, K key) {
    return !gate.contains(key, any -> true);
  }

  static void awaitFiltering(Gate<Long> gate) throws Exception {
    awaitFiltering(gate, Long.MIN_VALUE);
  }

  static <K> void awaitFiltering(Gate<K> gate, K absent) throws Exception {
    Eventually.await("a skipped lookup")
        .untilAsserted(
            () ->
                assertThat(gate.awaitFilters(Duration.ofMillis(100)) && skips(gate, absent))
                    .as("%s", gate.whyPassingThrough())
                    .isTrue());
  }

  /** Checks that no key is called absent: not now, and not once the gate is known to filter. */
  static void assertLearns(Gate<Long> gate, long... keys) throws Exception {
    for (int pass = 0; pass < 2; pass++) {
      for (long key : keys) {
        assertThat(skips(gate, key)).as("skipped key %d", key).isFalse();
      }
      awaitFiltering(gate);
    }
  }

  static void awaitReason(Gate<?> gate, String part) throws Exception {
    Eventually.await("a reason to pass through")
        .until(() -> gate.whyPassingThrough().orElse(""), reason -> reason.contains(part));
  }

  static void await(Callable<Boolean> condition) {
    Eventually.await("the condition", condition);
  }

  /** Starts a JVM with a heap so small that keeping many keys would end it. */
  ChildJvm startProcess(Class<?> main, Object... arguments) throws IOException {
    ProcessBuilder command =
        ChildJvm.command(List.of("-Xmx24m", "-XX:+ExitOnOutOfMemoryError"), main, arguments);
    command.environment().put("PGPASSWORD", source.getPassword());
    return closing(new ChildJvm(command));
  }

  static String ask(ChildJvm process, String question) throws InterruptedException {
    process.send(question);
    String answer = process.readLine();
    assertThat(answer).as("the answer after:%n%s", process.output()).isNotNull();
    return answer;
  }
}
