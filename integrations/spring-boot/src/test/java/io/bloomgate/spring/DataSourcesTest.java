package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.druid.pool.DruidDataSource;
import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import com.p6spy.engine.spy.P6DataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.small.Small.Item;
import io.bloomgate.spring.small.Small.Items;
import io.bloomgate.spring.support.App;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** Data sources that could take a lookup or a write past the gates. */
class DataSourcesTest {
  private static final String SOLE = "bloomgate.mode=sole-writer";
  private static final String VOUCH = "bloomgate.vouch-for-data-source=true";

  private PGSimpleDataSource database;

  @BeforeEach
  void createDatabase() throws Exception {
    database = App.newDatabase(Small.SCHEMA);
  }

  private App start(DataSource source, String... properties) {
    return new App(
        App.builder(Small.class, database)
            .properties(SOLE, "bloomgate.checks-per-second=0")
            .properties(properties)
            .initializers(
                context ->
                    ((GenericApplicationContext) context)
                        .registerBean(DataSource.class, () -> source))
            .run());
  }

  private static void assertFindsOneAndSkipsTwo(App app) {
    Items items = app.bean(Items.class);
    assertThat(items.findById(1L)).isPresent();
    app.awaitFilters().awaitSkip(() -> items.findById(2L));
    assertThat(items.findById(1L)).isPresent();
  }

  /** Checks that the reason, the meters and the lookups agree. */
  private static void assertPassesThrough(App app, String reason) {
    assertThat(app.gates().whyPassingThrough("item.id").orElseThrow()).contains(reason);
    var before = app.gates().stats().get("item.id");
    assertThat(before.filteredSegments()).isZero();
    app.bean(Items.class).existsById(2L);
    assertThat(app.gates().stats().get("item.id").minus(before).passedThrough()).isEqualTo(1);
  }

  private DataSource unknown(String kind) {
    return switch (kind) {
      case "baomidou" -> {
        DynamicRoutingDataSource router = new DynamicRoutingDataSource(List.of());
        router.addDataSource("master", database);
        yield router;
      }
      case "replica" -> {
        LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy(database);
        lazy.setReadOnlyDataSource(database);
        yield lazy;
      }
      case "subclass" ->
          new DelegatingDataSource(database) {
            @Override
            public Connection getConnection() throws SQLException {
              return database.getConnection();
            }
          };
      case "advice" -> {
        ProxyFactory proxy = new ProxyFactory(database);
        proxy.addAdvice((MethodInterceptor) call -> call.proceed());
        yield (DataSource) proxy.getProxy();
      }
      case "beneath a pool" -> {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(unknown("baomidou"));
        yield new P6DataSource(pool);
      }
      default ->
          ProxyDataSourceBuilder.create(database).queryTransformer(info -> info.getQuery()).build();
    };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"baomidou", "replica", "subclass", "advice", "beneath a pool", "transformer"})
  void sourceThatMayLeadElsewhereNeedsTheUsersWord(String kind) {
    assertThatThrownBy(() -> start(unknown(kind)))
        .hasMessageStartingWith("Items cannot be gated: a routing DataSource")
        .hasMessageContaining(VOUCH);
    try (App app = start(unknown(kind), VOUCH).awaitFilters()) {
      app.bean(Items.class).save(new Item(1));
      assertFindsOneAndSkipsTwo(app);
    }
  }

  /** Returns a source whose connections do not let on what they wrap. */
  private DataSource opaque() {
    return new DelegatingDataSource() {
      @Override
      public void afterPropertiesSet() {}

      @Override
      public Connection getConnection() throws SQLException {
        ProxyFactory proxy = new ProxyFactory();
        proxy.addInterface(Connection.class);
        proxy.setTarget(database.getConnection());
        proxy.addAdvice(
            (MethodInterceptor)
                call -> call.getMethod().getName().equals("isWrapperFor") ? false : call.proceed());
        return (Connection) proxy.getProxy();
      }

      @Override
      public boolean isWrapperFor(Class<?> type) {
        return false;
      }
    };
  }

  @Test
  void sourceWhoseStatementsCannotBeWatchedIsRefusedEvenIfVouchedFor() {
    assertThatThrownBy(() -> start(opaque(), VOUCH)).hasMessageContaining("cannot be watched");
  }

  @Test
  void connectionThatEscapesPassesLookupsThroughUntilItIsClosed() throws Exception {
    try (App app =
        App.start(
                Small.class,
                database,
                SOLE,
                "spring.datasource.type=" + DruidDataSource.class.getName())
            .awaitFilters()) {
      try (Connection escaped = app.bean(DruidDataSource.class).getConnection();
          Statement sql = escaped.createStatement()) {
        assertPassesThrough(app, "has not ended: the application holds a com.alibaba.druid");
        assertThat(app.gates().awaitFilters(Duration.ofMillis(100))).isFalse();
        sql.execute("INSERT INTO item VALUES (1)");
      }
      assertFindsOneAndSkipsTwo(app);
    }
  }

  @Test
  void poolThatEscapesPassesLookupsThroughForGood() throws Exception {
    Class<org.apache.tomcat.jdbc.pool.DataSource> tomcat =
        org.apache.tomcat.jdbc.pool.DataSource.class;
    try (App app =
        App.start(Small.class, database, SOLE, "spring.datasource.type=" + tomcat.getName())
            .awaitFilters()) {
      try (Connection escaped = app.bean(tomcat).getPool().getConnection();
          Statement sql = escaped.createStatement()) {
        sql.execute("INSERT INTO item VALUES (1)");
      }
      assertPassesThrough(app, "getPool");
      assertThat(app.bean(Items.class).existsById(1L)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readyMadeSourceCountsUnlessItLeadsElsewhere(boolean sameDatabase) throws Exception {
    DataSource second = sameDatabase ? database : App.newDatabase(Small.SCHEMA);
    try (App app =
        new App(
                App.builder(Small.class, database)
                    .properties(SOLE, "bloomgate.checks-per-second=0")
                    .initializers(
                        context -> {
                          ((GenericApplicationContext) context)
                              .registerBean(
                                  DataSource.class, () -> database, bean -> bean.setPrimary(true));
                          context.getBeanFactory().registerSingleton("second", second);
                        })
                    .run())
            .awaitFilters()) {
      if (sameDatabase) {
        assertPassesThrough(app, "bean second");
      } else {
        app.awaitSkip(() -> app.bean(Items.class).findById(2L));
      }
    }
  }

  @Test
  void targetFromARoutersMapIsWatched() {
    try (App app = start(unknown("baomidou"), VOUCH).awaitFilters()) {
      Map<String, DataSource> targets = app.bean(DynamicRoutingDataSource.class).getDataSources();
      new JdbcTemplate(targets.get("master")).update("INSERT INTO item (id) VALUES (1)");
      assertFindsOneAndSkipsTwo(app);
    }
  }

  /** Hands out its target in a container that cannot be watched. */
  static class Listing extends DelegatingDataSource {
    private final DataSource target;

    Listing(DataSource target) {
      super(target);
      this.target = target;
    }

    public Optional<List<DataSource>> targets() {
      return Optional.of(List.of(target));
    }

    @Override
    public Connection getConnection() throws SQLException {
      return target.getConnection();
    }
  }

  @Test
  void targetInAnotherContainerPassesLookupsThrough() {
    try (App app = start(new Listing(database), VOUCH).awaitFilters()) {
      assertThat(app.bean(Listing.class).targets()).isPresent();
      assertPassesThrough(app, "Listing.targets");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {SOLE, "bloomgate.mode=strict"})
  void feedUrlMustLeadToThePoolsDatabase(String mode) throws Exception {
    String other = "bloomgate.feed.url=" + App.newDatabase(Small.SCHEMA).getUrl();
    assertThatThrownBy(() -> App.start(Small.class, database, mode, other))
        .hasMessageContaining("bloomgate.feed.url leads to another");
    String same = "bloomgate.feed.url=" + database.getUrl();
    try (App app =
        App.start(Small.class, database, mode, same, "bloomgate.feed.always-fence=true")
            .awaitFilters()) {
      app.bean(Items.class).save(new Item(1));
      assertFindsOneAndSkipsTwo(app);
    }
  }

  @Test
  void poolBeneathAWrapperIsWatchedToo() throws Exception {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSource(database);
      try (App app = start(new P6DataSource(pool)).awaitFilters()) {
        HikariDataSource inner = app.bean(DataSource.class).unwrap(HikariDataSource.class);
        new JdbcTemplate(inner).update("INSERT INTO item (id) VALUES (1)");
        new JdbcTemplate(inner.getDataSource()).update("INSERT INTO item (id) VALUES (3)");
        assertFindsOneAndSkipsTwo(app);
        assertThat(app.bean(Items.class).existsById(3L)).isTrue();
      }
    }
  }

  @Test
  void connectionWithoutAPoolCanBeCastToTheDrivers() throws Exception {
    try (App app = start(database).awaitFilters()) {
      try (Connection connection = app.bean(DataSource.class).getConnection()) {
        ((PGConnection) connection)
            .getCopyAPI()
            .copyIn("COPY item FROM STDIN", new StringReader("1"));
      }
      assertFindsOneAndSkipsTwo(app);
    }
  }

  @Test
  void nameThatBecomesAmbiguousPassesThroughUntilItIsUniqueAgain() throws Exception {
    try (App app = App.start(Small.class, database, SOLE).awaitFilters()) {
      Postgres.execute(
          database, "CREATE SCHEMA tenant", "CREATE TABLE tenant.item AS SELECT 5::bigint AS id");
      for (String scope : List.of("LOCAL", "SESSION")) {
        app.inTransaction(
            () -> {
              app.jdbc().execute("SET " + scope + " search_path = tenant");
              assertThat(app.bean(Items.class).existsById(5L)).isTrue();
            });
      }
      assertPassesThrough(app.awaitFilters(), "several schemas");
      app.jdbc().execute("DROP TABLE tenant.item");
      app.awaitFilters();
      assertThat(app.gates().whyPassingThrough("item.id")).isEmpty();
    }
  }

  @Test
  void migrationsLockDoesNotHoldUpTheStart() throws Exception {
    Postgres.execute(database, "ALTER TABLE item ADD note text DEFAULT 'none' CHECK (note <> '')");
    try (Connection migration = database.getConnection();
        Statement sql = migration.createStatement()) {
      migration.setAutoCommit(false);
      sql.execute("LOCK TABLE item; INSERT INTO item VALUES (1)");
      try (App app =
          App.start(Small.class, database, "bloomgate.mode=lease", "bloomgate.lease=1s")) {
        migration.commit();
        assertFindsOneAndSkipsTwo(app);
      }
    }
  }

  @Test
  void twoSoleWritersPassThroughUntilOneHasGoneWithItsTransactions() throws Exception {
    try (App survivor = App.start(Small.class, database, SOLE).awaitFilters();
        Connection lingering = database.getConnection();
        Statement sql = lingering.createStatement()) {
      try (App other = App.start(Small.class, database, SOLE)) {
        assertPassesThrough(other, "another application");
        Eventually.await(
            "the notice", () -> survivor.gates().whyPassingThrough("item.id").isPresent());
        assertPassesThrough(survivor, "strict or lease");
        other.bean(Items.class).save(new Item(3));
        assertThat(survivor.bean(Items.class).existsById(3L)).isTrue();
        lingering.setAutoCommit(false);
        sql.execute("INSERT INTO item VALUES (1)");
      }
      JdbcTemplate server = new JdbcTemplate(database);
      Eventually.await(
          "the survivor's wait for transactions",
          () ->
              !server
                  .queryForList(
                      "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
                          + " AND query = 'SELECT virtualtransaction FROM pg_locks'"
                          + " AND application_name = 'bloomgate sole writer'")
                  .isEmpty());
      assertPassesThrough(survivor, "another application");
      lingering.commit();
      assertFindsOneAndSkipsTwo(survivor);
      assertThat(survivor.bean(Items.class).existsById(3L)).isTrue();
    }
  }
}
