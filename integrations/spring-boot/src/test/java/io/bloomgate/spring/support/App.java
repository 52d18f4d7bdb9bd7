package io.bloomgate.spring.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.map;

import io.bloomgate.GateStats;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.spring.RepositoryGates;
import io.bloomgate.spring.small.Small;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A running application. */
public record App(ConfigurableApplicationContext context) implements AutoCloseable {

  public static PGSimpleDataSource newDatabase(String... statements)
      throws IOException, SQLException {
    PGSimpleDataSource database = Postgres.shared().newDatabase();
    Postgres.execute(database, statements);
    return database;
  }

  /** Checks no answer against the database, as that could hide a wrong one from a test. */
  public static App start(
      Class<?> configuration, PGSimpleDataSource database, String... properties) {
    return start(List.of(configuration), database, properties);
  }

  public static App start(
      List<Class<?>> configurations, PGSimpleDataSource database, String... properties) {
    return new App(
        builder(configurations.get(0), database)
            .sources(configurations.toArray(Class<?>[]::new))
            .properties("bloomgate.checks-per-second=0", "bloomgate.false-positive-rate=0.000001")
            .properties(properties)
            .run());
  }

  public static SpringApplicationBuilder builder(
      Class<?> configuration, PGSimpleDataSource database) {
    return new SpringApplicationBuilder(configuration)
        .properties(configuration == Small.class ? Map.of(DataAccessOnly.PROPERTY, true) : Map.of())
        .bannerMode(Banner.Mode.OFF)
        .logStartupInfo(false)
        .registerShutdownHook(false)
        .properties(login(database).toArray(String[]::new))
        .properties("spring.flyway.enabled=false", "spring.datasource.hikari.minimum-idle=1");
  }

  public static List<String> login(PGSimpleDataSource database) {
    return List.of(
        "spring.datasource.url=jdbc:postgresql://127.0.0.1:"
            + database.getPortNumbers()[0]
            + "/"
            + database.getDatabaseName(),
        "spring.datasource.username=" + database.getUser(),
        "spring.datasource.password=" + database.getPassword());
  }

  /** Makes the pool that Boot would make, with classes that are the same in every Boot. */
  public static DataSource newPool(Environment environment) {
    return Binder.get(environment).bind("spring.datasource", Login.class).get().newPool();
  }

  record Login(String url, String username, String password, Class<? extends DataSource> type) {
    DataSource newPool() {
      return DataSourceBuilder.create()
          .type(type)
          .url(url)
          .username(username)
          .password(password)
          .build();
    }
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  public RepositoryGates gates() {
    return bean(RepositoryGates.class);
  }

  /** Returns the details of the health indicator, which must be up. Its class differs by Boot. */
  public Map<String, Object> health() {
    Object indicator = context.getBean("bloomgateHealthIndicator");
    Object health = new SpelExpressionParser().parseExpression("health()").getValue(indicator);
    assertThat(health).extracting("status").hasToString("UP");
    return assertThat(health).extracting("details", map(String.class, Object.class)).actual();
  }

  public JdbcTemplate jdbc() {
    return new JdbcTemplate(bean(DataSource.class));
  }

  public TransactionTemplate transactions() {
    return new TransactionTemplate(bean(PlatformTransactionManager.class));
  }

  public void inTransaction(Runnable work) {
    transactions().executeWithoutResult(status -> work.run());
  }

  public App awaitFilters() {
    assertThat(gates().awaitFilters(Eventually.LIMIT))
        .as("filters of %s", gates().stats())
        .isTrue();
    return this;
  }

  public long skipped() {
    return gates().stats().values().stream().mapToLong(GateStats::skipped).sum();
  }

  public long scans() {
    return gates().stats().values().stream().mapToLong(GateStats::rebuilds).sum();
  }

  /** Repeats the lookup until a gate answers it, since a feed may decline any one of them. */
  public void awaitSkip(Runnable absentLookup) {
    Eventually.await(
        "a skipped lookup",
        () -> {
          long before = skipped();
          absentLookup.run();
          return skipped() > before;
        });
  }

  public static <T> FutureTask<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    DaemonThreads.daemon("background", task).start();
    return task;
  }

  public static <T> T onAnotherThread(Callable<T> work) {
    try {
      return inBackground(work).get();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    context.close();
  }
}
