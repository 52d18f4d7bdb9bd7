package io.bloomgate.spring;

import com.alibaba.druid.pool.DruidDataSource;
import com.p6spy.engine.spy.P6DataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.spring.support.App;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The repository contract over each pool, bare and with a wrapper outside or inside our proxy. */
@ParameterizedClass
@MethodSource("stacks")
class PoolsTest extends RepositoryContract {
  @Parameter(0)
  Class<?> pool;

  @Parameter(1)
  List<Class<?>> wrapper;

  static Stream<Arguments> stacks() {
    return Stream.of(
            HikariDataSource.class,
            DruidDataSource.class,
            org.apache.tomcat.jdbc.pool.DataSource.class,
            BasicDataSource.class)
        .flatMap(
            pool ->
                Stream.of(List.of(), List.of(P6Spy.class), List.of(DataSourceProxy.class))
                    .map(wrapper -> Arguments.of(pool, wrapper)));
  }

  /** Wraps the bean after the starter has. */
  static class P6Spy implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      return bean instanceof DataSource source ? new P6DataSource(source) : bean;
    }
  }

  /** Makes a bean that hides its pool. */
  static class DataSourceProxy {
    @Bean
    DataSource dataSource(Environment environment) {
      return ProxyDataSourceBuilder.create(App.newPool(environment)).build();
    }
  }

  @Override
  List<String> mode() {
    return List.of("bloomgate.mode=sole-writer", "spring.datasource.type=" + pool.getName());
  }

  @Override
  List<Class<?>> sources() {
    return wrapper;
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  void stopThisStack() {
    App running = app;
    app = null;
    if (running != null) {
      running.close();
    }
  }
}
