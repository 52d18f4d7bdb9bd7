package io.bloomgate.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.spring.BloomgateAutoConfiguration;
import io.bloomgate.spring.Gated;
import io.bloomgate.spring.RepositoryGates;
import io.bloomgate.spring.support.App;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.OverridingClassLoader;
import org.springframework.core.env.MapPropertySource;

class KnownVersionsTest {
  @ParameterizedTest
  @CsvSource({
    "3.5.0, 3.5.0, 3.5.0, 6.6.15.Final,",
    "3.5.16, 3.5.13, 3.5.13, 6.6.53.Final-vendor-1,",
    "4.0.0, 4.0.0, 4.0.0, 7.1.8.Final,",
    "3.4.13, 3.4.13, 3.4.13, 6.6.39.Final, but this is 3.4.13",
    "4.20.0, 4.2.0, 4.2.0, 7.4.15.Final, but this is 4.20.0",
    "4.2.0-M1, 4.2.0, 4.2.0, 7.4.15.Final, but this is 4.2.0-M1",
    "4.2.0, 4.3.0, 4.2.0, 7.4.15.Final, 'Spring Data JPA 4.2, but this is 4.3.0'",
    "4.2.0, 4.2.0, 4.1.3, 7.4.15.Final, 'Spring Data Commons 4.2, but this is 4.1.3'",
    "4.2.0, 4.2.0, 4.2.0, 8.0.0.Final, 'Hibernate 7.4, but this is 8.0.0.Final'",
    "3.5.16, 3.5.13, 3.5.13, 7.1.8.Final, 'Hibernate 6.6, but this is 7.1.8.Final'"
  })
  void onlyWhatASupportedBootBringsIsKnown(
      String boot, String jpa, String commons, String hibernate, String reason) {
    String why = KnownVersions.whyUnknown(boot, jpa, commons, hibernate);
    if (reason == null) {
      assertThat(why).isNull();
    } else {
      assertThat(why).endsWith(reason);
    }
  }

  /** A later version may move any class, so the starter is loaded again with all of them hidden. */
  @Test
  void applicationOnAnUnknownVersionStartsUntouchedAndSaysWhy() throws Exception {
    ClassLoader hiding =
        new OverridingClassLoader(getClass().getClassLoader()) {
          @Override
          public Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.matches("org\\.(hibernate|springframework\\.(data|orm|boot\\.jdbc))\\..*")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }

          @Override
          protected boolean isEligibleForOverriding(String name) {
            return name.startsWith("io.bloomgate.spring.");
          }
        };
    Callable<?> application =
        (Callable<?>) hiding.loadClass(Application.class.getName()).getConstructor().newInstance();
    assertThat(application.call())
        .asString()
        .startsWith("left alone: ")
        .contains("Bloomgate knows");
  }

  @Gated
  public static class Users {}

  /** Returns what health says of {@link Users}. */
  public static class Application implements Callable<Object> {
    @Override
    public Object call() {
      var context = new AnnotationConfigApplicationContext();
      context.setClassLoader(getClass().getClassLoader());
      context
          .getEnvironment()
          .getPropertySources()
          .addFirst(new MapPropertySource("test", Map.of("bloomgate.mode", "sole-writer")));
      context.register(BloomgateAutoConfiguration.class, Users.class, PGSimpleDataSource.class);
      context.addBeanFactoryPostProcessor(
          beans -> {
            // Boot's post-processors search by type, which must not make the gates this early.
            assertThat(beans.getBeanNamesForType(Runnable.class)).isEmpty();
            assertThat(beans.containsSingleton("repositoryGates")).isFalse();
          });
      context.refresh();
      try (App app = new App(context).awaitFilters()) {
        assertThat(app.bean(DataSource.class)).isExactlyInstanceOf(PGSimpleDataSource.class);
        app.bean(RepositoryGates.class).rescan();
        assertThat(app.gates().stats()).isEmpty();
        return app.health().get("Users");
      }
    }
  }
}
