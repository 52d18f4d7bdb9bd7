package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.small.Small.Item;
import io.bloomgate.spring.small.Small.Items;
import io.bloomgate.spring.support.App;
import io.bloomgate.spring.support.PgBouncer;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Applications whose pool goes through a real PgBouncer. */
class PgBouncerTest {
  private static final String SOLE = "bloomgate.mode=sole-writer";
  private static final String STRICT = "bloomgate.mode=strict bloomgate.feed.always-fence=true";
  private static final String LEASE = "bloomgate.mode=lease bloomgate.lease=50ms";

  private PGSimpleDataSource database;

  @BeforeEach
  void createDatabase() throws Exception {
    database = App.newDatabase(Small.SCHEMA);
  }

  private App start(PgBouncer pooler, String... properties) {
    String all = pooler.poolUrl() + " " + String.join(" ", properties);
    return App.start(Small.class, database, all.split(" "));
  }

  /** Writes keys that are known before, known afterwards, and unknown. */
  private static void assertFindsItsRowsAndSkips(App app, long first) {
    Items items = app.awaitFilters().bean(Items.class);
    List<Runnable> writes =
        List.of(
            () -> items.save(new Item(first)),
            () ->
                app.jdbc().queryForList("INSERT INTO item (id) VALUES (? + 1) RETURNING id", first),
            () -> app.jdbc().update("INSERT INTO item SELECT ? + 2", first));
    for (int i = 0; i < writes.size(); i++) {
      writes.get(i).run();
      assertThat(items.existsById(first + i)).isTrue();
      app.awaitSkip(() -> items.existsById(-1L));
      assertThat(items.existsById(first + i)).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({"session, " + STRICT, "transaction, " + STRICT, "transaction, " + LEASE})
  void feedNeedsAUrlOfItsOwn(String pooling, String mode) throws Exception {
    try (PgBouncer pooler = new PgBouncer(database, "pool_mode = " + pooling)) {
      assertThatThrownBy(() -> start(pooler, mode))
          .hasMessageContaining("bloomgate.feed.url")
          .message()
          .containsOnlyOnce("PgBouncer");
      // The feed's settings would have stayed with the pooler's sessions, which take turns.
      JdbcTemplate pooled = new JdbcTemplate(pooler.source);
      assertThat(
              Stream.generate(() -> pooled.queryForObject("SHOW enable_seqscan", String.class))
                  .limit(5))
          .containsOnly("on");

      try (App app = start(pooler, mode, "bloomgate.feed.url=" + database.getUrl())) {
        assertFindsItsRowsAndSkips(app, 1);
        pooled.update("INSERT INTO item VALUES (9)");
        Items items = app.bean(Items.class);
        if (mode.equals(LEASE)) {
          Eventually.await("the other writer's row", () -> items.existsById(9L));
        }
        assertThat(items.existsById(9L)).isTrue();
      }
    }
  }

  @Test
  void startupParameterThatThePoolerRefusesNamesTheUrl() throws Exception {
    try (PgBouncer pooler = new PgBouncer(database)) {
      String url = "bloomgate.feed.url=" + pooler.source.getUrl() + "&currentSchema=public";
      try (App app = start(pooler, STRICT, url)) {
        assertThat(app.gates().leftAlone().get("Items"))
            .contains("bloomgate.feed.url", "unsupported startup parameter");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"session", "transaction"})
  void soleWriterNoticesASecondOnlyWhileThereIsOne(String pooling) throws Exception {
    try (PgBouncer pooler = new PgBouncer(database, "pool_mode = " + pooling);
        App first = start(pooler, SOLE)) {
      assertFindsItsRowsAndSkips(first, 1);
      // Its lock moves to another session of the server, where it must not meet its old one.
      long scans = first.scans();
      Postgres.execute(
          database,
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND application_name = 'bloomgate sole writer'"
              + " AND xact_start IS NOT NULL");
      Eventually.await("a scan after the new lock", () -> first.scans() > scans);
      assertThat(first.awaitFilters().gates().whyPassingThrough("item.id")).isEmpty();

      try (App second = start(pooler, SOLE)) {
        for (App app : List.of(first, second)) {
          Eventually.await(
              "the notice",
              () ->
                  app.gates()
                      .whyPassingThrough("item.id")
                      .orElse("")
                      .contains("another application"));
        }
        second.bean(Items.class).save(new Item(9));
      }
      assertFindsItsRowsAndSkips(first, 11);
      assertThat(first.bean(Items.class).existsById(9L)).isTrue();
    }
  }
}
