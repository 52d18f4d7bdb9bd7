package io.bloomgate.spring;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Makes the health indicator. It is always up: a gate that passes lookups through is slower, and no
 * reason to stop an instance.
 *
 * <p>Boot 4 has moved the classes of health to another package and jar, so they are used by name.
 *
 * @param <T> this Boot's {@code HealthIndicator}
 */
final class GateHealth<T> implements FactoryBean<T> {
  private static final @Nullable Class<?> INDICATOR =
      Stream.of("health.contributor", "actuate.health")
          .map(place -> "org.springframework.boot." + place + ".HealthIndicator")
          .filter(name -> ClassUtils.isPresent(name, GateHealth.class.getClassLoader()))
          .map(name -> ClassUtils.resolveClassName(name, GateHealth.class.getClassLoader()))
          .findFirst()
          .orElse(null);

  private final RepositoryGates gates;

  GateHealth(RepositoryGates gates) {
    this.gates = gates;
  }

  /** Adds the bean where there is health, under the properties that Boot's own indicators obey. */
  static final class Registrar implements ImportBeanDefinitionRegistrar {
    private final Environment environment;

    Registrar(Environment environment) {
      this.environment = environment;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata unused, BeanDefinitionRegistry beans) {
      if (INDICATOR != null && isEnabled("bloomgate", isEnabled("defaults", true))) {
        RootBeanDefinition indicator = new RootBeanDefinition(GateHealth.class);
        // Without this, Spring would make the factory to ask it, and with it the gates, too early.
        indicator.setAttribute(OBJECT_TYPE_ATTRIBUTE, INDICATOR);
        beans.registerBeanDefinition("bloomgateHealthIndicator", indicator);
      }
    }

    private boolean isEnabled(String name, boolean otherwise) {
      return environment.getProperty(
          "management.health." + name + ".enabled", Boolean.class, otherwise);
    }
  }

  @Override
  public Class<?> getObjectType() {
    return requireNonNull(INDICATOR);
  }

  @Override
  @SuppressWarnings("unchecked") // T is the object type.
  public T getObject() throws ReflectiveOperationException {
    Callable<Object> health = this::health;
    return (T)
        MethodHandleProxies.asInterfaceInstance(
            getObjectType(),
            MethodHandles.lookup().bind(health, "call", MethodType.methodType(Object.class)));
  }

  /** Returns {@code Health.up().withDetails(details()).build()}. */
  private Object health() throws ReflectiveOperationException {
    Object builder =
        getObjectType().getMethod("health").getReturnType().getMethod("up").invoke(null);
    builder.getClass().getMethod("withDetails", Map.class).invoke(builder, details());
    return builder.getClass().getMethod("build").invoke(builder);
  }

  private Map<String, String> details() {
    Map<String, String> details = new LinkedHashMap<>();
    for (String name : gates.stats().keySet()) {
      details.put(
          name,
          gates.whyPassingThrough(name).map(why -> "passing through: " + why).orElse("filtering"));
    }
    gates.leftAlone().forEach((method, why) -> details.put(method, "left alone: " + why));
    return details;
  }
}
