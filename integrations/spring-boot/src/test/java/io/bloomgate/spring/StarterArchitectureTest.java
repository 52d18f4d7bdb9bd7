package io.bloomgate.spring;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import io.bloomgate.testing.Packages;
import org.junit.jupiter.api.Test;

class StarterArchitectureTest {
  @Test
  void packagesDependOneWay() {
    Packages.assertOneWay(BloomgateProperties.class, Gated.class);
  }

  @Test
  void writesAreInterceptedWithoutHelpFromJpa() {
    noClasses()
        .that()
        .resideInAnyPackage("..internal.jdbc", "..internal.gate", "..internal.sql")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.hibernate..", "jakarta.persistence..", "org.springframework.data..")
        .check(Packages.mainClasses());
  }
}
