package io.bloomgate.bench.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import io.bloomgate.testing.Packages;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BenchPackagesTest {
  private static final JavaClasses MAIN = Packages.mainClasses();

  @Test
  void aPackageUsesOnlyThoseBeforeIt() {
    String[] packages =
        Stream.of("harness", "data", "contender", "scenario", "report", "jmh", "cli")
            .map(name -> "io.bloomgate.bench." + name + "..")
            .toArray(String[]::new);
    for (int i = 0; i + 1 < packages.length; i++) {
      noClasses()
          .that()
          .resideInAPackage(packages[i])
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(Arrays.copyOfRange(packages, i + 1, packages.length))
          .check(MAIN);
    }
  }

  @Test
  void theHarnessRunsBesideAnyVersionOfRocksDb() {
    noClasses()
        .that()
        .resideInAPackage("..harness")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.rocksdb..", "io.bloomgate.store..")
        .check(MAIN);
  }
}
