package io.bloomgate.postgres;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import io.bloomgate.testing.Packages;
import org.junit.jupiter.api.Test;

class FeedArchitectureTest {
  @Test
  void packagesDependOneWay() {
    Packages.assertOneWay();
  }

  @Test
  void topPackageHoldsOnlyTheApi() {
    classes()
        .that()
        .resideInAPackage("io.bloomgate.postgres")
        .and()
        .areTopLevelClasses()
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .bePublic()
        .check(Packages.mainClasses());
  }
}
