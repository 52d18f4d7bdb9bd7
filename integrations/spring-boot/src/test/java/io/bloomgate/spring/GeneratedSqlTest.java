package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.spring.shop.Shop;
import io.bloomgate.spring.shop.Shop.Customers;
import io.bloomgate.spring.support.App;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Sends seeded statements of many shapes, in many ways. A trigger logs the keys that the server
 * really writes, and each must get through its gate. {@code -Dbloomgate.seeds=N} runs more.
 */
class GeneratedSqlTest {
  private static final String LOG =
      """
      CREATE SEQUENCE fresh START 1000000000;
      ALTER TABLE customer ALTER id SET DEFAULT nextval('fresh');
      CREATE TABLE written (id bigint, email text);
      CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO written VALUES (NEW.id, NEW.email); RETURN NULL; END';
      CREATE TRIGGER log AFTER INSERT OR UPDATE ON customer FOR EACH ROW EXECUTE FUNCTION log();
      CREATE FUNCTION newest() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT max(id) FROM customer';
      CREATE VIEW people AS SELECT * FROM customer;
      CREATE PROCEDURE admit(who bigint) LANGUAGE sql AS 'INSERT INTO customer (id) VALUES (who)';
      INSERT INTO customer (id, email) VALUES (1, 'first'), (2, 'second')
      """;

  private Random random;
  private final List<Object> parameters = new ArrayList<>();
  private boolean prepared;
  private long next = 100;

  @Test
  void everyKeyThatTheServerWritesGetsThrough() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Shop.SCHEMA, LOG);
    int succeeded = 0;
    int filtered = 0;
    int seeds = Integer.getInteger("bloomgate.seeds", 500);
    try (App app = App.start(Shop.class, database, "bloomgate.mode=sole-writer");
        Connection plain = database.getConnection()) {
      JdbcTemplate server = new JdbcTemplate(new SingleConnectionDataSource(plain, true));
      Customers customers = app.bean(Customers.class);
      for (int seed = 0; seed < seeds; seed++) {
        app.awaitFilters();
        long scans = app.scans();
        random = new Random(31L * seed + 7);
        random.nextLong();
        String history = send(app.bean(DataSource.class));
        List<Map<String, Object>> written = server.queryForList("DELETE FROM written RETURNING *");
        // The second time, no pass-through can hide a lost key.
        for (int round = 0; round < 2; round++) {
          for (Map<String, Object> row : written) {
            Long id = (Long) row.get("id");
            String email = (String) row.get("email");
            assertThat(customers.existsById(id))
                .as("seed %d, id %d: %s", seed, id, history)
                .isEqualTo(exists(server, "id", id));
            assertThat(email != null && customers.existsByEmail(email))
                .as("seed %d, email %s: %s", seed, email, history)
                .isEqualTo(email != null && exists(server, "email", email));
          }
          app.awaitFilters();
        }
        succeeded += written.isEmpty() ? 0 : 1;
        filtered += !written.isEmpty() && app.scans() == scans ? 1 : 0;
      }
    }
    assertThat(succeeded).as("seeds that wrote").isGreaterThan(seeds / 3);
    assertThat(filtered).as("seeds whose keys were read without a scan").isGreaterThan(seeds / 10);
  }

  private static boolean exists(JdbcTemplate server, String column, Object key) {
    return !server.queryForList("SELECT 1 FROM customer WHERE " + column + " = ?", key).isEmpty();
  }

  /** Returns a description of what it has sent. */
  private String send(DataSource source) throws SQLException {
    parameters.clear();
    prepared = random.nextInt(4) > 0;
    String sql = pick(this::write, this::write, this::write, this::write, this::compound);
    // The driver cannot batch a prepared text of several statements.
    int way = sql.contains("; ") ? 2 * random.nextInt(3) : random.nextInt(6);
    int read = random.nextInt(3);
    try (Connection connection = source.getConnection()) {
      connection.setAutoCommit(random.nextBoolean());
      try {
        execute(connection, sql, way, read);
      } catch (SQLException refused) {
        sql += " -- " + refused.getMessage();
      }
      if (!connection.getAutoCommit()) {
        connection.setAutoCommit(true);
      }
    } catch (SQLException rolledBack) {
      sql += " -- " + rolledBack.getMessage();
    }
    return sql + " with " + parameters + ", way " + way + ", reading " + read;
  }

  private void execute(Connection connection, String sql, int way, int read) throws SQLException {
    try (Statement statement =
        !prepared
            ? connection.createStatement()
            : way == 0 || way == 1
                ? connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS)
                : way == 2
                    ? connection.prepareStatement(sql, new String[] {"id"})
                    : connection.prepareStatement(sql)) {
      if (statement instanceof PreparedStatement bound && prepared) {
        for (int i = 0; i < parameters.size(); i++) {
          bound.setObject(i + 1, parameters.get(i));
        }
        if (way == 1 || way == 3) {
          bound.addBatch();
          bound.executeBatch();
        } else {
          bound.execute();
        }
      } else if (way == 1) {
        statement.addBatch(sql);
        statement.executeBatch();
      } else {
        statement.execute(
            sql, way == 0 ? Statement.RETURN_GENERATED_KEYS : Statement.NO_GENERATED_KEYS);
      }
      ResultSet rows =
          read == 0 ? null : way <= 2 ? statement.getGeneratedKeys() : statement.getResultSet();
      while (rows != null && rows.next() && read == 2) {}
    }
  }

  @SafeVarargs
  private String pick(Supplier<String>... choices) {
    return choices[random.nextInt(choices.length)].get();
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  // Parts are made from left to right, so that the parameters are in the order of their marks.

  private String compound() {
    return pick(
        () -> write() + "; " + write(),
        () -> "SELECT 1 AS id, 'e' AS email; " + write(),
        () -> "WITH w AS (" + write() + ") SELECT 1 AS id, 'e' AS email",
        () -> "WITH w AS (" + write() + ") " + write(),
        () -> "EXPLAIN ANALYZE " + write(),
        () -> "BEGIN; " + write() + "; COMMIT",
        () -> "SELECT enrol(" + id() + ")",
        () -> "CALL admit(" + id() + ")",
        () -> "INSERT INTO signup (id) VALUES (" + id() + ") RETURNING id",
        () ->
            "MERGE INTO customer c USING (SELECT 1) s ON false WHEN NOT MATCHED THEN INSERT (id)"
                + " VALUES ("
                + id()
                + ")");
  }

  private String write() {
    return any("", "", "/* update */ ", "-- ?\n")
        + pick(this::insert, this::update)
        + any(
            "",
            "",
            " RETURNING *",
            " RETURNING id, email",
            " RETURNING email",
            " RETURNING c.*",
            " RETURNING name AS email, 0 AS id",
            " RETURNING name email, id",
            " RETURNING id, email, -id AS id",
            " RETURNING (name), *");
  }

  private String table() {
    return any("customer", "customer", "public.customer", "\"customer\"", "CUSTOMER", "people")
        + " AS c";
  }

  private String insert() {
    return "INSERT INTO "
        + table()
        + pick(
            () -> " (id, email) VALUES (" + id() + ", " + email() + ")",
            () -> " (name, \"email\", ID) VALUES (" + email() + ", " + email() + ", " + id() + ")",
            () -> " (id) VALUES (" + id() + "), (" + id() + ")",
            () -> " (email) VALUES (" + email() + ")",
            () -> " VALUES (" + id() + ", " + email() + ")",
            () -> " (id, email) SELECT " + id() + ", " + email(),
            () -> " (id) VALUES (" + id() + ") UNION SELECT " + id(),
            () -> " (id) (VALUES (" + id() + "))",
            () -> " DEFAULT VALUES",
            () -> " (id) VALUES (" + id() + ") ON CONFLICT DO NOTHING",
            () ->
                " (id, name, email) VALUES (1, "
                    + email()
                    + ", "
                    + email()
                    + ") ON CONFLICT (id) DO UPDATE SET email = "
                    + pick(
                        this::email,
                        () -> "excluded.email",
                        () -> "excluded.name",
                        () -> "excluded.email || 'x'"));
  }

  private String update() {
    String set =
        pick(
            () -> "email = " + email(),
            () -> "name = " + email() + ", email = " + email(),
            () -> "(name, email) = (" + email() + ", " + email() + ")",
            () -> "(email, id) = (SELECT " + email() + ", " + id() + ")",
            () -> "id = " + id(),
            () -> "name = (1 IS DISTINCT FROM 2)::text, id = " + id());
    return "UPDATE "
        + any("", "ONLY ")
        + table()
        + " SET "
        + set
        + any("", "", " FROM (VALUES (7::bigint, 'joined')) j (id, email)")
        + any(" WHERE c.id = newest()", " WHERE c.id = (SELECT max(id) FROM customer)");
  }

  private String id() {
    long key = next += 10;
    return pick(
        () -> value(key, Long.toString(key)),
        () -> value(key, "-" + key),
        () -> value((int) key, "'" + key + "'"),
        () -> value(key + 0.6, key + ".6"),
        () -> value(key, Long.toString(key)) + any(" + 1", "::bigint", " * -1"),
        () -> any(key + "e1", "+" + key, "' " + key + " '", "DEFAULT", "nextval('fresh')"));
  }

  private String email() {
    String key = "User" + ++next;
    return pick(
        () -> value(key, "'" + key + "'"),
        () -> value(key + "'s ?", "'" + key + "''s ?'"),
        () -> value(key + " ".repeat(90), "$q$" + key + "$q$"),
        () -> value(next, Long.toString(next)),
        () -> "lower(" + value(key, "'" + key + "'") + ")" + any("", " || '.'"),
        () ->
            any(
                "E'" + key + "\\x41'",
                "U&'" + key + "\\0041'",
                "'" + key + "'\n'more'",
                "'" + key + "'::varchar(6)",
                "N'" + key + "'",
                "{fn ucase('" + key + "x')}",
                "NULL"));
  }

  private String value(Object parameter, String literal) {
    if (prepared && random.nextInt(4) > 0) {
      parameters.add(parameter);
      return "?";
    }
    return literal;
  }
}
