package io.bloomgate.spring.support;

import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Leaves Actuator and the like out of an application that sets {@link #PROPERTY}. The small
 * application is started many dozen times, and the others show that the starter works with those.
 */
public final class DataAccessOnly implements AutoConfigurationImportFilter, EnvironmentAware {
  static final String PROPERTY = "tests.data-access-only";

  private static final Pattern UNUSED =
      Pattern.compile(
          "\\.(actuate|health|metrics|micrometer|observation|availability|ssl|info|jmx|admin|web)\\.");

  private boolean active;

  @Override
  public void setEnvironment(Environment environment) {
    active = environment.containsProperty(PROPERTY);
  }

  @Override
  public boolean[] match(String[] names, AutoConfigurationMetadata metadata) {
    boolean[] kept = new boolean[names.length];
    for (int i = 0; i < names.length; i++) {
      kept[i] = !active || names[i] == null || !UNUSED.matcher(names[i]).find();
    }
    return kept;
  }
}
