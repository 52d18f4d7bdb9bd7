package io.bloomgate.testing;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Checks the packages of one module. */
public final class Packages {
  private Packages() {}

  /** Returns the main classes of the module whose tests are running. */
  public static JavaClasses mainClasses() {
    return new ClassFileImporter().importPath(Path.of("target", "classes"));
  }

  /**
   * Fails if packages depend on each other in a cycle, be it through a package's own subpackages.
   *
   * @param contracts public types, such as exceptions and callbacks, that the internals use
   *     although they share a package with the API above those. They count as a package of their
   *     own, and so must not themselves depend on anything that uses them.
   */
  public static void assertOneWay(Class<?>... contracts) {
    List<String> names = Arrays.stream(contracts).map(Class::getName).toList();
    SliceAssignment packages =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            boolean contract = names.contains(type.getName().replaceFirst("\\$.*", ""));
            return type.getPackageName().startsWith("io.bloomgate")
                ? SliceIdentifier.of(type.getPackageName() + (contract ? " (contracts)" : ""))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "packages";
          }
        };
    SlicesRuleDefinition.slices()
        .assignedFrom(packages)
        .should()
        .beFreeOfCycles()
        .check(mainClasses());
  }
}
