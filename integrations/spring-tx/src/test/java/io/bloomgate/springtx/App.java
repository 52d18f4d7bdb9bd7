package io.bloomgate.springtx;

import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.dao.SharedMariaDb;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** A table of users on MariaDB, with the ids 1 to 10, and what the tests put in front of it. */
final class App implements AutoCloseable {
  /** A key that no test writes. */
  static final long ABSENT = -77;

  final String url;
  final HikariDataSource pool;

  /** Connections that take part in no transaction. */
  final DataSource outside;

  final JdbcTemplate committed;
  private final List<AutoCloseable> parts = new ArrayList<>();

  App() throws Exception {
    this("mariadb", "", config -> {});
  }

  App(String driver, String options, Consumer<HikariConfig> settings) throws Exception {
    url = SharedMariaDb.newDatabase(driver) + options;
    outside = newPool(config -> {});
    pool = newPool(settings);
    new JdbcTemplate(new DriverManagerDataSource(url))
        .execute(
            "CREATE TABLE users (id BIGINT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(40) UNIQUE)"
                + " SELECT seq id, CONCAT('user', seq) name FROM seq_1_to_10");
    committed = new JdbcTemplate(outside);
  }

  HikariDataSource newPool(Consumer<HikariConfig> settings) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMinimumIdle(0);
    config.setMaximumPoolSize(4);
    settings.accept(config);
    return closeLater(new HikariDataSource(config));
  }

  <T extends AutoCloseable> T closeLater(T part) {
    parts.add(0, part);
    return part;
  }

  /** The gate makes no checks, and has so few false positives that tests can count exactly. */
  Gate<Long> gate(UnaryOperator<GateBuilder<Long>> settings) {
    GateBuilder<Long> builder =
        Gate.builder(Codec.int64())
            .keys(JdbcKeys.int64(outside, "users", "id"))
            .soleWriter()
            .checksPerSecond(0)
            .falsePositiveRate(1e-6);
    Gate<Long> gate = closeLater(settings.apply(builder).build());
    gate.awaitFilters();
    return gate;
  }

  Gate<Long> following(DataSource source) {
    return gate(builder -> builder.autoCommit().transactions(SpringTransactions.on(source)));
  }

  static SqlSessionFactory sessions(DataSource source, Class<?> mapper, boolean plus) {
    Configuration configuration = plus ? new MybatisConfiguration() : new Configuration();
    configuration.setEnvironment(
        new Environment("test", new SpringManagedTransactionFactory(), source));
    configuration.addMapper(mapper);
    return (plus ? new MybatisSqlSessionFactoryBuilder() : new SqlSessionFactoryBuilder())
        .build(configuration);
  }

  List<Long> committedIds() {
    return committed.queryForList("SELECT id FROM users", Long.class);
  }

  static void in(
      PlatformTransactionManager manager, int propagation, Consumer<TransactionStatus> work) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(work);
  }

  static boolean skips(Gate<Long> gate, long id) {
    return !gate.contains(id, unused -> true);
  }

  static <T> T onAnotherThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work).join();
  }

  static void rebuild(Gate<Long> gate) {
    gate.awaitFilters();
    gate.rescan();
    gate.awaitFilters();
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable part : parts) {
      part.close();
    }
  }
}
