package io.bloomgate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.dao.Checks;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.dao.KeyScan;
import io.bloomgate.dao.TextKeys;
import io.bloomgate.dao.TransactionSource;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.upkeep.Upkeep;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.testing.Packages;
import java.security.SecureRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class CoreArchitectureTest {
  private final JavaClasses classes = Packages.mainClasses();

  @Test
  void packagesDependOneWay() {
    Packages.assertOneWay(
        ChangeFeed.class,
        Checks.class,
        GateException.class,
        KeyScan.class,
        TextKeys.class,
        TransactionSource.class);
  }

  @Test
  void gateKnowsNothingOfJdbc() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..dao.internal.jdbc", "..dao.internal.proxy")
        .and()
        .doNotBelongToAnyOf(JdbcKeys.class, GateBuilder.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql", "javax.sql", "..dao.internal.jdbc")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(JdbcKeys.class)
        .check(classes);
  }

  @Test
  void segmentsKnowNothingOfTheirUsers() {
    noClasses()
        .that()
        .resideInAPackage("io.bloomgate.internal..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.bloomgate.dao..", "io.bloomgate.filter")
        .check(classes);
  }

  @Test
  void rebuildsTakeTimeAndChanceFromTheirEnvironment() {
    noClasses()
        .that()
        .resideInAnyPackage("..internal.segment", "..internal.upkeep")
        .and()
        // Upkeep reads the system's clock only for the time-out of a caller who waits.
        .doNotBelongToAnyOf(UpkeepEnvironment.class, Upkeep.class)
        .and()
        .doNotHaveSimpleName("SharedEnvironment")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(SecureRandom.class, LockSupport.class, DaemonThreads.class)
        .check(classes);
  }
}
