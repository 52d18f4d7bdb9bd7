package io.bloomgate.kafka;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.File;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.apache.kafka.streams.state.internals.RocksDBWindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What can differ between the versions of Kafka Streams. */
class VersionTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Test
  void testsRunOnTheVersionThatWasAskedFor() {
    assertThat(KafkaVersion.KNOWN).isTrue();
    assertThat(RocksDBStore.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith(System.getProperty("kafka.runtime", "") + ".jar");
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.8.1", "4.5.0", "4.40.0", "5.0.0", "8.0.0-ccs", ""})
  void unknownVersionGetsKafkasOwnStoresAndAWarning(String version, @TempDir Path first)
      throws Exception {
    Path type = first.resolve("org/apache/kafka/streams/StreamsConfig.class");
    Files.createDirectories(type.getParent());
    try (InputStream in = StreamsConfig.class.getResourceAsStream("StreamsConfig.class")) {
      Files.copy(in, type);
    }
    List<String> warnings = new ArrayList<>();
    assertThat(suppliersBehind(first, version, warnings))
        .allMatch(name -> name.startsWith("org.apache.kafka."));
    assertThat(warnings)
        .singleElement()
        .asString()
        .startsWith("WARNING")
        .endsWith("3.9 to 4.4, and this version is " + version);
  }

  @Test
  void versionInAnotherJarIsIgnored(@TempDir Path first) throws Exception {
    List<String> warnings = new ArrayList<>();
    assertThat(suppliersBehind(first, "test-version", warnings))
        .allMatch(name -> name.startsWith("io.bloomgate."));
    assertThat(warnings).isEmpty();
  }

  /** Loads everything anew, behind a directory that states a version. Returns two class names. */
  private static List<String> suppliersBehind(Path first, String version, List<String> warnings)
      throws Exception {
    Path file = Files.createDirectory(first.resolve("kafka"));
    Files.writeString(file.resolve("kafka-streams-version.properties"), "version=" + version);
    List<URL> path = new ArrayList<>(List.of(first.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    Logger log = Logger.getLogger("io.bloomgate");
    log.setFilter(record -> !warnings.add(record.getLevel() + " " + record.getMessage()));
    try (var loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Class<?> stores = loader.loadClass(GatedStores.class.getName());
      Object keyValues =
          stores.getMethod("persistentKeyValueStore", String.class).invoke(null, "a");
      Object windows =
          stores
              .getMethod(
                  "persistentWindowStore",
                  String.class,
                  Duration.class,
                  Duration.class,
                  boolean.class)
              .invoke(null, "b", MINUTE, MINUTE, true);
      return List.of(keyValues.getClass().getName(), windows.getClass().getName());
    } finally {
      log.setFilter(null);
    }
  }

  @Test
  void storesWithHeadersAreRefusedWhereKafkaHasNone() {
    assumeFalse(KafkaVersion.hasHeaders(), "This version has them");
    assertThatThrownBy(() -> GatedStores.persistentTimestampedKeyValueStoreWithHeaders("a"))
        .hasMessageContaining("needs Kafka Streams 4.3");
    assertThatThrownBy(
            () ->
                GatedStores.persistentTimestampedWindowStoreWithHeaders("a", MINUTE, MINUTE, true))
        .hasMessageContaining("needs Kafka Streams 4.3");
  }

  @ParameterizedTest
  @EnumSource
  void suppliersAndStoresKeepKafkasMarkers(Format format) {
    List<StoreSupplier<?>> kafkas = List.of(format.keyValues(), format.windows(MINUTE, false));
    List<StoreSupplier<?>> gated =
        switch (format) {
          case PLAIN ->
              List.of(
                  GatedStores.persistentKeyValueStore("a"),
                  GatedStores.persistentWindowStore("a", MINUTE, MINUTE, false));
          case TIMESTAMPED ->
              List.of(
                  GatedStores.persistentTimestampedKeyValueStore("a"),
                  GatedStores.persistentTimestampedWindowStore("a", MINUTE, MINUTE, false));
          case HEADERS ->
              List.of(
                  GatedStores.persistentTimestampedKeyValueStoreWithHeaders("a"),
                  GatedStores.persistentTimestampedWindowStoreWithHeaders(
                      "a", MINUTE, MINUTE, false));
        };
    for (int i = 0; i < 2; i++) {
      assertThat(markers(gated.get(i))).isEqualTo(markers(kafkas.get(i)));
      assertThat(markers(gated.get(i).get())).isEqualTo(markers(kafkas.get(i).get()));
      assertThat(gated.get(i).get()).isInstanceOf(GatedStore.class);
    }
  }

  /** Returns its interfaces that have no methods of their own. */
  private static Set<Class<?>> markers(Object object) {
    return Stream.<Class<?>>iterate(object.getClass(), type -> type != null, Class::getSuperclass)
        .flatMap(type -> Arrays.stream(type.getInterfaces()))
        .filter(
            type -> Stream.of(type.getMethods()).allMatch(m -> Modifier.isStatic(m.getModifiers())))
        .collect(toSet());
  }

  /** A method that this version has would otherwise bypass the backend unnoticed, or be missing. */
  @Test
  void wrappersLeaveNoMethodOfTheBackendAtItsDefault() {
    assertThat(notImplemented(GatedKeyValueStore.class))
        .isSubsetOf(notImplemented(RocksDBStore.class));
    assertThat(notImplemented(GatedWindowStore.class))
        .isSubsetOf(notImplemented(RocksDBWindowStore.class));
    Stream.of(
            GatedKeyValueView.class,
            GatedWindowView.class,
            GatedKeyValueSupplier.class,
            GatedWindowSupplier.class)
        .flatMap(type -> notImplemented(type).stream())
        .forEach(method -> assertThat(method.getName()).isEqualTo("readOnly"));
  }

  private static List<Method> notImplemented(Class<?> type) {
    return Stream.of(type.getMethods()).filter(m -> m.getDeclaringClass().isInterface()).toList();
  }
}
