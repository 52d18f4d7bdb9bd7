package io.bloomgate.dao;

import com.zaxxer.hikari.HikariConfig;
import io.bloomgate.testing.Postgres;
import java.util.UUID;
import org.postgresql.ds.PGSimpleDataSource;

/** The databases and drivers that {@link JdbcKeys} knows. */
enum TestedDatabase {
  POSTGRES,
  POSTGRES_SIMPLE_PROTOCOL,
  MARIADB,
  MARIADB_CONNECTOR_J,
  H2;

  /** Returns the settings of a pool on a new, empty schema. */
  HikariConfig newSchema() throws Exception {
    HikariConfig pool = new HikariConfig();
    pool.setMinimumIdle(0);
    switch (this) {
      case POSTGRES, POSTGRES_SIMPLE_PROTOCOL -> {
        PGSimpleDataSource source = Postgres.shared().newSchema();
        pool.setJdbcUrl(source.getUrl() + (this == POSTGRES ? "" : "&preferQueryMode=simple"));
        pool.setUsername(source.getUser());
        pool.setPassword(source.getPassword());
      }
      case MARIADB, MARIADB_CONNECTOR_J -> {
        pool.setJdbcUrl(MariaDb.shared().newDatabase(this == MARIADB ? "mariadb" : "mysql"));
        pool.setUsername("admin");
        pool.setPassword(MariaDb.PASSWORD);
      }
      case H2 -> pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    }
    return pool;
  }

  /** Returns a query of the numbers from 1 to {@code count}, in a column {@code id}. */
  String numbers(int count) {
    return switch (this) {
      case POSTGRES, POSTGRES_SIMPLE_PROTOCOL ->
          "SELECT generate_series(1, " + count + ")::bigint AS id";
      case MARIADB, MARIADB_CONNECTOR_J -> "SELECT seq AS id FROM seq_1_to_" + count;
      case H2 -> "SELECT X AS id FROM SYSTEM_RANGE(1, " + count + ")";
    };
  }
}
