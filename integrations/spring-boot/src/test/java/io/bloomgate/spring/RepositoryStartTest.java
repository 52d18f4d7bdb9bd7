package io.bloomgate.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.dao.GateException;
import io.bloomgate.spring.small.Deferred;
import io.bloomgate.spring.small.Late;
import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.small.Small.Item;
import io.bloomgate.spring.small.Small.Items;
import io.bloomgate.spring.support.App;
import io.bloomgate.spring.twin.Twin;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.repository.core.support.RepositoryFactoryBeanSupport;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.IsolationLevelDataSourceRouter;

class RepositoryStartTest {
  private static final String SOLE = "bloomgate.mode=sole-writer";

  private static void assertFindsOneAndSkipsTwo(App app) {
    Items items = app.bean(Items.class);
    assertThat(items.findById(1L)).isPresent();
    app.awaitFilters().awaitSkip(() -> items.findById(2L));
    assertThat(items.findById(1L)).isPresent();
  }

  private static <T> SpringApplicationBuilder with(
      PGSimpleDataSource database, Class<T> type, Supplier<T> bean) {
    return App.builder(Small.class, database)
        .properties(SOLE, "bloomgate.checks-per-second=0")
        .initializers(context -> ((GenericApplicationContext) context).registerBean(type, bean));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spring.flyway.enabled=true spring.flyway.locations=classpath:start/flyway"
            + " spring.jpa.hibernate.ddl-auto=validate",
        "spring.jpa.hibernate.ddl-auto=create spring.jpa.defer-datasource-initialization=true"
            + " spring.sql.init.mode=always spring.sql.init.data-locations=classpath:start/data.sql"
      })
  void rowsOfAMigrationAreFoundByTheFirstScan(String properties) throws Exception {
    try (App app =
        App.start(Small.class, App.newDatabase(), (SOLE + " " + properties).split(" "))) {
      assertFindsOneAndSkipsTwo(app);
      assertThat(app.gates().stats().get("item.id").failedRebuilds()).isZero();
    }
  }

  @Test
  void repositoryThatIsMadeLateIsGated() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    try (App app = App.start(Late.class, database, SOLE)) {
      assertThat(app.gates().stats()).isEmpty();
      app.inTransaction(
          () -> {
            app.jdbc().update("INSERT INTO item VALUES (1)");
            assertThat(app.bean(Items.class).findById(1L)).isPresent();
            assertThat(app.gates().awaitFilters(Duration.ofMillis(200))).isFalse();
          });
      assertFindsOneAndSkipsTwo(app);
    }
  }

  @Test
  void repositoryThatIsMadeWhileItsCallerHoldsTheLastConnectionAnswers() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA, "INSERT INTO item VALUES (1)");
    try (App app =
        App.start(Late.class, database, SOLE, "spring.datasource.hikari.maximum-pool-size=1")) {
      app.inTransaction(() -> assertThat(app.bean(Items.class).findById(1L)).isPresent());
      assertFindsOneAndSkipsTwo(app);
    }
  }

  @Test
  void applicationThatCanStartWithoutItsDatabaseIsGatedOnceItIsThere() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA, "INSERT INTO item VALUES (1)");
    PGSimpleDataSource other = App.newDatabase();
    String allow = "ALTER DATABASE " + database.getDatabaseName() + " ALLOW_CONNECTIONS ";
    Postgres.execute(other, allow + false);
    try (App app =
        App.start(
            Small.class,
            database,
            SOLE,
            "spring.jpa.database-platform=org.hibernate.dialect.PostgreSQLDialect",
            "spring.jpa.hibernate.ddl-auto=none",
            "spring.jpa.properties.hibernate.boot.allow_jdbc_metadata_access=false")) {
      assertThat(app.gates().leftAlone().get("Items"))
          .contains("not currently accepting connections");
      Postgres.execute(other, allow + true);
      assertFindsOneAndSkipsTwo(app);
      assertThat(app.gates().leftAlone()).isEmpty();
    }
  }

  @Test
  void refusalInTheBackgroundLeavesTheRepositoryAlone() throws Exception {
    PGSimpleDataSource database = App.newDatabase("CREATE TABLE item (id numeric PRIMARY KEY)");
    try (App app = App.start(Late.class, database, SOLE)) {
      app.inTransaction(() -> app.bean(Items.class).save(new Item(1)));
      assertThat(app.awaitFilters().gates().leftAlone().get("Items")).contains("cannot be gated");
      assertThat(app.bean(Items.class).existsById(1L)).isTrue();
    }
  }

  @Test
  void transactionOfAnEarlierProcessIsWaitedFor() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    try (Connection earlier = database.getConnection();
        Statement sql = earlier.createStatement()) {
      earlier.setAutoCommit(false);
      sql.execute("INSERT INTO item VALUES (1)");
      try (App app = App.start(Small.class, database, SOLE)) {
        Eventually.await("the first scan", () -> app.scans() > 0);
        earlier.commit();
        assertFindsOneAndSkipsTwo(app);
      }
    }
  }

  @Test
  void writeThroughAnyDataSourceBeanIsSeen() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    PGSimpleDataSource elsewhere = App.newDatabase("CREATE TABLE other (id bigint)");
    SpringApplicationBuilder builder =
        App.builder(Small.class, database)
            .properties(SOLE)
            .initializers(
                context -> {
                  GenericApplicationContext beans = (GenericApplicationContext) context;
                  beans.registerBean(
                      "lazy",
                      DataSource.class,
                      () -> new LazyConnectionDataSourceProxy(database),
                      bean -> bean.setPrimary(true));
                  beans.registerBean("batch", DataSource.class, () -> database);
                  beans.registerBean("elsewhere", DataSource.class, () -> elsewhere);
                });
    try (App app = new App(builder.run()).awaitFilters()) {
      long scans = app.scans();
      new JdbcTemplate(app.context().getBean("batch", DataSource.class))
          .update("INSERT INTO item (id) VALUES (1)");
      new JdbcTemplate(app.context().getBean("elsewhere", DataSource.class))
          .update("INSERT INTO other VALUES (1)");
      app.bean(Items.class).save(new Item(3));
      assertFindsOneAndSkipsTwo(app);
      assertThat(app.bean(Items.class).existsById(3L)).isTrue();
      assertThat(app.scans()).isEqualTo(scans);
    }
  }

  @Test
  void poolsOwnIsolationLevelAndAnotherSchemaAreNoticed() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    String repeatable =
        "spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ";
    try (App app = App.start(Small.class, database, SOLE, repeatable).awaitFilters()) {
      Items items = app.bean(Items.class);
      app.inTransaction(() -> items.existsById(2L));
      assertThat(app.skipped()).isZero();
      app.awaitSkip(() -> items.existsById(2L));

      new JdbcTemplate(database)
          .execute("CREATE SCHEMA tenant; CREATE TABLE tenant.item AS SELECT 2::bigint AS id");
      app.inTransaction(() -> setSchema(app, "tenant"));
      assertThat(app.gates().whyPassingThrough("item.id").orElseThrow()).contains("search path");
    }
    assertThatThrownBy(() -> App.start(Small.class, database, SOLE))
        .isInstanceOf(GateException.class)
        .hasMessageStartingWith("Items cannot be gated: several schemas have a table item");
    try (App app =
        App.start(
            Small.class, database, SOLE, "spring.jpa.properties.hibernate.default_schema=tenant")) {
      app.inTransaction(() -> setSchema(app, "tenant"));
      app.awaitFilters().awaitSkip(() -> app.bean(Items.class).existsById(1L));
      assertThat(app.bean(Items.class).existsById(2L)).isTrue();
    }
  }

  private static void setSchema(App app, String schema) {
    app.jdbc()
        .execute(
            (Connection connection) -> {
              connection.setSchema(schema);
              return null;
            });
    assertThat(app.bean(Items.class).existsById(2L)).isTrue();
  }

  @Test
  void thereIsNoDefaultMode() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    assertThatThrownBy(() -> App.start(Small.class, database))
        .hasMessageStartingWith("Items cannot be gated: set bloomgate.mode");
    assertThatThrownBy(() -> App.start(Small.class, database, "bloomgate.mode=lease"))
        .rootCause()
        .hasMessageContaining("needs a positive bloomgate.lease");
  }

  @Test
  void routingDataSourceIsRefused() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    IsolationLevelDataSourceRouter router = new IsolationLevelDataSourceRouter();
    router.setTargetDataSources(Map.of());
    router.setDefaultTargetDataSource(database);
    assertThatThrownBy(() -> with(database, DataSource.class, () -> router).run())
        .hasMessageStartingWith("Items cannot be gated: a routing DataSource");
  }

  @Test
  void dataSourceThatCannotBeExtendedUnwrapsToTheWatchedOne() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    DataSource sealed =
        ProxyFactory.getProxy(DataSource.class, new SingletonTargetSource(database));
    try (App app = new App(with(database, DataSource.class, () -> sealed).run()).awaitFilters()) {
      new JdbcTemplate(app.bean(DataSource.class).unwrap(DataSource.class))
          .update("INSERT INTO item (id) VALUES (1)");
      assertFindsOneAndSkipsTwo(app);
    }
  }

  public static class Inspector implements StatementInspector {
    private static final long serialVersionUID = 1;

    @Override
    public String inspect(String sql) {
      return sql;
    }
  }

  @Test
  void statementInspectorIsRefused() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    String inspector =
        "spring.jpa.properties.hibernate.session_factory.statement_inspector="
            + Inspector.class.getName();
    assertThatThrownBy(() -> App.start(Small.class, database, SOLE, inspector))
        .hasMessageStartingWith("Items cannot be gated: the StatementInspector");
  }

  @Test
  void repositoriesOnTwoDataSourcesAreRefused() throws Exception {
    PGSimpleDataSource database =
        App.newDatabase(Small.SCHEMA, "CREATE TABLE part (id bigint PRIMARY KEY)");
    assertThatThrownBy(
            () -> App.builder(Small.class, database).sources(Twin.class).properties(SOLE).run())
        .hasMessageEndingWith(
            "cannot be gated: all gated repositories must use the same DataSource");
  }

  @Test
  void deferredRepositoryIsGated() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA, "INSERT INTO item VALUES (1)");
    try (App app =
        App.start(
            Deferred.class,
            database,
            SOLE,
            "spring.data.jpa.repositories.bootstrap-mode=deferred")) {
      assertFindsOneAndSkipsTwo(app);
    }
  }

  @Test
  void adviceAroundOrInsideTheRepositorySeesEveryCall() throws Exception {
    BeanPostProcessor advising =
        new BeanPostProcessor() {
          @Override
          public Object postProcessBeforeInitialization(Object bean, String name) {
            if (bean instanceof RepositoryFactoryBeanSupport<?, ?, ?> factory) {
              factory.addRepositoryFactoryCustomizer(
                  made ->
                      made.addRepositoryProxyPostProcessor(
                          (proxy, unused) -> proxy.addAdvisor(deny("existsById"))));
            }
            return bean;
          }

          @Override
          public Object postProcessAfterInitialization(Object bean, String name) {
            if (!(bean instanceof Items)) {
              return bean;
            }
            ProxyFactory outer = new ProxyFactory(bean);
            outer.addAdvisor(deny("findAllById"));
            return outer.getProxy();
          }
        };
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA, "INSERT INTO item VALUES (1)");
    try (App app = new App(with(database, BeanPostProcessor.class, () -> advising).run())) {
      assertFindsOneAndSkipsTwo(app);
      Items items = app.bean(Items.class);
      assertThatThrownBy(() -> items.findAllById(List.of(2L))).hasMessage("denied");
      assertThatThrownBy(() -> items.existsById(2L)).hasMessage("denied");
      assertThat(app.gates().leftAlone()).containsOnlyKeys("Items.existsById");
    }
  }

  private static Advisor deny(String method) {
    MethodInterceptor denial =
        call -> {
          throw new SecurityException("denied");
        };
    NameMatchMethodPointcutAdvisor advisor = new NameMatchMethodPointcutAdvisor(denial);
    advisor.setMappedName(method);
    return advisor;
  }

  @Test
  void anotherDatabaseIsLeftAlone() {
    SpringApplicationBuilder builder =
        new SpringApplicationBuilder(Small.class)
            .properties(
                "bloomgate.mode=strict",
                "spring.flyway.enabled=false",
                "spring.main.banner-mode=off");
    try (App app = new App(builder.run())) {
      app.bean(Items.class).save(new Item(1));
      assertThat(app.bean(Items.class).existsById(1L)).isTrue();
      assertThat(app.gates().leftAlone().get("Items")).startsWith("the database is H2");
    }
  }

  @Test
  void disabledModuleTouchesNothing() throws Exception {
    try (App app =
        App.start(Small.class, App.newDatabase(Small.SCHEMA), SOLE, "bloomgate.enabled=false")) {
      assertThat(app.bean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class);
      assertThat(app.context().getBeanNamesForType(RepositoryGates.class)).isEmpty();
    }
  }

  @Test
  void propertiesAreDescribedForIdes() throws Exception {
    assertThat(
            new ClassPathResource("META-INF/spring-configuration-metadata.json")
                .getContentAsString(UTF_8))
        .contains(
            "\"bloomgate.mode\"", "Who writes to the database", "\"bloomgate.feed.always-fence\"");
  }
}
