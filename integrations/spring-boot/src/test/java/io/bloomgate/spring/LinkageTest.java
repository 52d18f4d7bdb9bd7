package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bloomgate.spring.support.Linkage;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class LinkageTest {
  /** Of use when the classes were compiled against another Spring Boot than the test runs on. */
  @Test
  void everythingThatTheStarterAndItsModulesReferToExists() throws IOException {
    JavaClasses classes =
        new ClassFileImporter()
            .withImportOption(
                place -> !place.contains("test-classes") && !place.contains("-tests.jar"))
            .importPackages("io.bloomgate");
    assertThat(classes.contain(Gated.class)).isTrue();
    Map<String, Set<String>> missing = new TreeMap<>();
    for (JavaClass type : classes) {
      missing.put(type.getName(), Linkage.missingFrom(type.getName()));
    }
    missing.values().removeIf(Set::isEmpty);
    assertThat(missing).isEmpty();
  }
}
