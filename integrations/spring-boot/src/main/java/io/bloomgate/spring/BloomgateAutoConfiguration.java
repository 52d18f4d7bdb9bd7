package io.bloomgate.spring;

import io.bloomgate.micrometer.BloomgateMetrics;
import io.bloomgate.spring.internal.BeanHooks;
import io.bloomgate.spring.internal.GateRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Sets up the gates of {@link Gated} repositories, unless {@code bloomgate.enabled} is false. */
@AutoConfiguration
@ConditionalOnProperty(name = "bloomgate.enabled", havingValue = "true", matchIfMissing = true)
@EnableConfigurationProperties(BloomgateProperties.class)
@Import(GateHealth.Registrar.class)
public final class BloomgateAutoConfiguration {
  BloomgateAutoConfiguration() {}

  @Bean
  static BeanHooks bloomgateHooks(Environment environment) {
    return new BeanHooks(environment.containsProperty("bloomgate.mode"));
  }

  @Bean
  RepositoryGates repositoryGates(
      BloomgateProperties properties, BeanHooks hooks, ListableBeanFactory beans) {
    return new RepositoryGates(new GateRegistry(properties, hooks, beans));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static final class Metrics {
    @Bean
    MeterBinder bloomgateMetrics(RepositoryGates gates) {
      return registry ->
          gates.onEachGate((name, gate) -> BloomgateMetrics.of(name, gate).bindTo(registry));
    }
  }
}
