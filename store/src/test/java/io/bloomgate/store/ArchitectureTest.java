package io.bloomgate.store;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import io.bloomgate.testing.Packages;
import org.junit.jupiter.api.Test;
import org.rocksdb.RocksDB;

class ArchitectureTest {
  @Test
  void packagesDependOneWay() {
    Packages.assertOneWay(StoreException.class);
  }

  @Test
  void noPackageReachesIntoTheFieldsOfAnother() {
    fields()
        .that()
        .arePublic()
        .should()
        .beStatic()
        .andShould()
        .beFinal()
        .check(Packages.mainClasses());
  }

  @Test
  void onlyTheLowerPackagesUseTheNativeDatabase() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..internal.rocks", "..internal.open", "..internal.damage")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(RocksDB.class)
        .check(Packages.mainClasses());
  }
}
