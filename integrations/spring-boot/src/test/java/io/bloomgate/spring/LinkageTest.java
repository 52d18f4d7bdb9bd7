package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.spring.support.Linkage;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

class LinkageTest {
  /** Of use when the classes were compiled against another Spring Boot than the test runs on. */
  @Test
  void everythingThatTheStarterAndItsModulesReferToExists() throws IOException {
    Map<String, Set<String>> missing = new TreeMap<>();
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:io/bloomgate/**/*.class")) {
      if (!file.getURL().getPath().matches(".*(/test-classes/|-tests\\.jar!).*")) {
        ClassReader type = new ClassReader(file.getContentAsByteArray());
        missing.put(type.getClassName(), Linkage.missingFrom(type));
      }
    }
    assertThat(missing)
        .containsKeys("io/bloomgate/spring/Gated", "io/bloomgate/postgres/PostgresFeed");
    missing.values().removeIf(Set::isEmpty);
    assertThat(missing).isEmpty();
  }
}
