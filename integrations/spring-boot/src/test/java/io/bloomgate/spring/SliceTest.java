package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.small.Small.Item;
import io.bloomgate.spring.small.Small.Items;
import io.bloomgate.spring.support.App;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.implementation.StubMethod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Runs a user's {@code @DataJpaTest}, through the calls that Spring's JUnit extension makes. */
class SliceTest {
  private static final String NAME = "users.ItemsSlice";

  @TempDir Path classes;

  @ContextConfiguration(classes = Small.class)
  @DirtiesContext
  public static class Plain {}

  @AutoConfigureBloomgate
  public static class WithGates extends Plain {}

  @Test
  void annotationTurnsTheGatesOn() throws Exception {
    runSlice(
        WithGates.class,
        app -> {
          Items items = app.awaitFilters().bean(Items.class);
          items.save(new Item(1));
          assertThat(items.existsById(1L)).isTrue();
          assertThat(items.existsById(2L)).isFalse();
          assertThat(app.skipped()).isEqualTo(1);
        });
  }

  @Test
  void sliceWithoutItIsUntouched() throws Exception {
    runSlice(
        Plain.class,
        app -> {
          assertThat(app.context().getBeanNamesForType(RepositoryGates.class)).isEmpty();
          assertThat(app.bean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class);
          assertThat(app.bean(Items.class).existsById(1L)).isFalse();
        });
  }

  private void runSlice(Class<? extends Plain> base, Consumer<App> body) throws Exception {
    writeSlice(base);
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(loader);
      run(loader.loadClass(NAME), body);
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static void run(Class<?> slice, Consumer<App> body) throws Exception {
    Object instance = slice.getConstructor().newInstance();
    Method test = slice.getMethod("test");
    TestContextManager spring = new TestContextManager(slice);
    spring.beforeTestClass();
    try {
      spring.prepareTestInstance(instance);
      spring.beforeTestMethod(instance, test);
      try {
        assertThat(TransactionSynchronizationManager.isActualTransactionActive()).isTrue();
        body.accept(
            new App(
                (ConfigurableApplicationContext) spring.getTestContext().getApplicationContext()));
      } finally {
        spring.afterTestMethod(instance, test, null);
      }
    } finally {
      spring.afterTestClass();
    }
  }

  /** The annotation's package differs between Boot 3 and 4, so it is added at run time. */
  private void writeSlice(Class<?> base) throws Exception {
    String boot4 = "org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest";
    String boot3 = "org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest";
    Class<? extends Annotation> annotation =
        Class.forName(ClassUtils.isPresent(boot4, null) ? boot4 : boot3)
            .asSubclass(Annotation.class);
    List<String> properties = new ArrayList<>(App.login(App.newDatabase(Small.SCHEMA)));
    properties.addAll(
        List.of(
            "bloomgate.mode=sole-writer",
            "bloomgate.checks-per-second=0",
            "spring.test.database.replace=none",
            "spring.flyway.enabled=false",
            "spring.main.banner-mode=off"));
    new ByteBuddy(ClassFileVersion.JAVA_V17)
        .subclass(base)
        .name(NAME)
        .annotateType(
            AnnotationDescription.Builder.ofType(annotation)
                .defineArray("properties", properties.toArray(String[]::new))
                .define("showSql", false)
                .build())
        .defineMethod("test", void.class, Modifier.PUBLIC)
        .intercept(StubMethod.INSTANCE)
        .make()
        .saveIn(classes.toFile());
  }
}
