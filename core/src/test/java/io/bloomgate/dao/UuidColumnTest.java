package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static io.bloomgate.testing.Postgres.execute;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UuidColumnTest {
  /** As written, with the time fields swapped, and as in a .NET GUID. */
  private static final int[][] FIRST_HALVES = {
    {0, 1, 2, 3, 4, 5, 6, 7}, {6, 7, 4, 5, 0, 1, 2, 3}, {3, 2, 1, 0, 5, 4, 7, 6}
  };

  private final Random random = new Random(1);

  private List<UUID> uuids(int count) {
    return Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()))
        .limit(count)
        .toList();
  }

  private static String row(UUID id, int[] order) {
    String hex = id.toString().replace("-", "");
    String half =
        IntStream.of(order).mapToObj(i -> hex.substring(2 * i, 2 * i + 2)).collect(joining());
    return "(X'" + half + hex.substring(16) + "')";
  }

  private static Gate<UUID> gate(DataSource source, String table) {
    return ready(
        Gate.builder(Codec.uuid())
            .keys(JdbcKeys.uuid(source, table, "id"))
            .soleWriter()
            .autoCommit()
            .checksPerSecond(0));
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MARIADB_CONNECTOR_J", "H2"})
  void binaryUuidsAreFoundInAnyByteOrder(TestedDatabase database) throws Exception {
    List<UUID> ids = uuids(300);
    try (HikariDataSource source = new HikariDataSource(database.newSchema())) {
      execute(
          source,
          "CREATE TABLE wide (id BINARY(17))",
          "CREATE TABLE users (id BINARY(16))",
          IntStream.range(0, ids.size())
              .mapToObj(i -> row(ids.get(i), FIRST_HALVES[i % 3]))
              .collect(joining(",", "INSERT INTO users VALUES (NULL), ", "")));
      try (Gate<UUID> gate = gate(source, "users")) {
        assertThat(ids).noneMatch(id -> skips(gate, id));
        assertThat(uuids(1000)).filteredOn(id -> skips(gate, id)).hasSizeGreaterThan(990);
      }
      assertThatThrownBy(() -> gate(source, "wide")).hasMessageContaining("binary(16)");
      assertThatThrownBy(() -> JdbcKeys.uuid(source, "users", "id").forEach(id -> {}))
          .hasMessageContaining("order of its bytes");
    }
  }

  /** MariaDB stores some versions in another order, and refuses some UUIDs altogether. */
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MARIADB_CONNECTOR_J"})
  void whateverMariaDbsOwnTypeStoresIsFound(TestedDatabase database) throws Exception {
    List<UUID> ids = uuids(300);
    try (HikariDataSource source = new HikariDataSource(database.newSchema())) {
      execute(source, "CREATE TABLE users (id UUID NOT NULL)");
      try (Gate<UUID> gate = gate(source, "users");
          Connection connection = source.getConnection()) {
        String insert =
            ids.stream()
                .map(id -> "('" + id + "')")
                .collect(joining(",", "INSERT IGNORE INTO users VALUES ", ""));
        gate.writeAll(ids, () -> execute(source, insert));
        List<UUID> stored = new ArrayList<>();
        try (ResultSet rows = connection.createStatement().executeQuery("SELECT id FROM users")) {
          while (rows.next()) {
            stored.add(UUID.fromString(rows.getString(1)));
          }
        }
        assertThat(stored).hasSize(300).noneMatch(id -> skips(gate, id));
        FakeDao.rebuild(gate);
        assertThat(stored).noneMatch(id -> skips(gate, id));
        assertThat(uuids(1000)).filteredOn(id -> skips(gate, id)).hasSizeGreaterThan(990);
      }
    }
  }
}
