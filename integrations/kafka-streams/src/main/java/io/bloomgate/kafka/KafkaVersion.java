package io.bloomgate.kafka;

import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.net.URL;
import java.util.Arrays;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;

/**
 * The version of Kafka Streams that the application runs on.
 *
 * <p>A gate is right only if it sees every way in which a key gets into a store. Reflection can
 * show that the fields we need are there, but not that a later version has no new way. So the
 * version decides, and on an unknown one the suppliers hand out Kafka's stores without any wrapper.
 *
 * <p>This module is compiled against the newest known version. A type that older ones lack is named
 * only in code that runs after a check of the version.
 */
final class KafkaVersion {
  private static final String KNOWN_RELEASES = "(3\\.9|4\\.[0-4])\\.\\d+";
  private static final String VERSION = read();

  /** Whether the stores of this version can be gated. If not, that is logged once. */
  static final boolean KNOWN = check();

  private KafkaVersion() {}

  /**
   * Reads the file in the jar that Kafka's classes come from. Asking the class loader for it could
   * give that of another jar, such as the one with Kafka's tests.
   */
  private static String read() {
    Properties properties = new Properties();
    URL type = StreamsConfig.class.getResource("StreamsConfig.class");
    try (InputStream in =
        new URL(type, "../../../../kafka/kafka-streams-version.properties").openStream()) {
      properties.load(in);
    } catch (IOException e) {
      return "not stated in its jar (" + e + ")";
    }
    return properties.getProperty("version", "not stated in its jar").strip();
  }

  private static boolean check() {
    boolean known = VERSION.matches(KNOWN_RELEASES);
    if (!known) {
      System.getLogger("io.bloomgate")
          .log(
              Level.WARNING,
              "Every state store passes every lookup through: Bloomgate knows the stores of Apache"
                  + " Kafka Streams 3.9 to 4.4, and this version is "
                  + VERSION);
    }
    return known;
  }

  /** Returns whether this is a known version, and that one or a later one. */
  static boolean isAtLeast(int major, int minor) {
    return KNOWN
        && Arrays.compare(
                Stream.of(VERSION.split("\\.")).mapToInt(Integer::parseInt).toArray(),
                new int[] {major, minor})
            >= 0;
  }

  /** Returns whether the types of stores with headers exist. */
  static boolean hasHeaders() {
    return isAtLeast(4, 3);
  }

  /** Throws if the method of {@code Stores} with that name is missing for being too new. */
  static void requireHeaders(String method) {
    if (KNOWN && !hasHeaders()) {
      throw new UnsupportedOperationException(
          method + " needs Kafka Streams 4.3 or later, and this version is " + VERSION);
    }
  }
}
