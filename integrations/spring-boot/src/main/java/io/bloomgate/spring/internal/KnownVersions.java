package io.bloomgate.spring.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;

/**
 * The versions on which the starter is tested: each line of Spring Boot, with the lines of Spring
 * Data and Hibernate that it brings. A skipped lookup imitates what those two would have done, and
 * another version may do something else although it links.
 *
 * <p>This class runs on any version, and so refers to those libraries only by name.
 */
final class KnownVersions {
  /** For each line of Boot, those of Hibernate. Spring Data's lines have Boot's numbers. */
  private static final Map<String, List<String>> HIBERNATE =
      new TreeMap<>(
          Map.of(
              "3.5", List.of("6.6"),
              "4.0", List.of("7.1", "7.2"),
              "4.1", List.of("7.4"),
              "4.2", List.of("7.4")));

  /** A release, perhaps a vendor's build of it, but no milestone or snapshot. */
  private static final Pattern RELEASE = Pattern.compile("(\\d+\\.\\d+)(\\.\\d+)+(\\.Final.*)?");

  private KnownVersions() {}

  /** Returns why nothing may be gated with the libraries that are present, or null if it may. */
  static @Nullable String whyUnknown() {
    return whyUnknown(
        String.valueOf(SpringBootVersion.getVersion()),
        versionOf("org.springframework.data.jpa.repository.JpaRepository"),
        versionOf("org.springframework.data.repository.Repository"),
        versionOf("org.hibernate.Version"));
  }

  static @Nullable String whyUnknown(String boot, String jpa, String commons, String hibernate) {
    String line = lineOf(boot);
    List<String> hibernates = HIBERNATE.get(line);
    if (hibernates == null) {
      return "Bloomgate knows Spring Boot %s, but this is %s"
          .formatted(String.join(", ", HIBERNATE.keySet()), boot);
    }
    String differs = "with Spring Boot " + line + ", Bloomgate knows %s %s, but this is %s";
    if (!lineOf(jpa).equals(line)) {
      return differs.formatted("Spring Data JPA", line, jpa);
    }
    if (!lineOf(commons).equals(line)) {
      return differs.formatted("Spring Data Commons", line, commons);
    }
    return hibernates.contains(lineOf(hibernate))
        ? null
        : differs.formatted("Hibernate", String.join(" and ", hibernates), hibernate);
  }

  private static String lineOf(String version) {
    Matcher release = RELEASE.matcher(version);
    return release.matches() ? release.group(1) : "";
  }

  /** Returns the version in the manifest of a class's jar, or words that say why there is none. */
  private static String versionOf(String className) {
    try {
      Class<?> type = Class.forName(className, false, KnownVersions.class.getClassLoader());
      // On the module path, a package does not know its version.
      String version =
          type.getModule().isNamed()
              ? versionOf(type.getModule())
              : type.getPackage().getImplementationVersion();
      return version != null ? version : "a jar that does not state its version";
    } catch (ClassNotFoundException | LinkageError | IOException e) {
      return "an application without it (" + e + ")";
    }
  }

  private static @Nullable String versionOf(Module module) throws IOException {
    try (InputStream manifest = module.getResourceAsStream(JarFile.MANIFEST_NAME)) {
      return manifest == null
          ? null
          : new Manifest(manifest)
              .getMainAttributes()
              .getValue(Attributes.Name.IMPLEMENTATION_VERSION);
    }
  }
}
