package io.bloomgate.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.examples.kafka.Deduplication;
import io.bloomgate.examples.postgres.TwoWriters;
import io.bloomgate.examples.spring.RunSignUp;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Postgres;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each example as its documented command does. */
class IntegrationExamplesTest {

  /** The jars that the Spring Boot module does not bring to an application. */
  private static final Pattern OPTIONAL =
      Pattern.compile(
          "(micrometer-(core|jakarta)|spring-boot-(starter-)?(health|micrometer|flyway)|flyway|jackson|h2"
              + "|checker-qual|assertj|kafka|guava).*\\.jar");

  @Test
  void kafkaApplicationDropsEveryRepeat() throws Exception {
    assertThat(ChildJvm.start(List.of(), Deduplication.class).finish())
        .contains("sent 110,000 records", "received 100,000 records")
        .containsPattern("[1-9][\\d,]* lookups never reached RocksDB");
  }

  @Test
  void postgresGatesFindTheScriptsRow() throws Exception {
    Postgres.shared(); // Skips the test where there is no server.

    assertThat(ChildJvm.start(List.of(), TwoWriters.class).finish())
        .contains("strict, at once: true", "leased, after 250 ms: true")
        .containsPattern("no query: [1-9]\\d* of");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--bloomgate.mode=sole-writer", "--bloomgate.mode=lease --bloomgate.lease=10s"})
  void springApplicationRunsWithoutActuatorMicrometerOrFlyway(String settings) throws Exception {
    Postgres.shared();
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !OPTIONAL.matcher(new File(entry).getName()).matches())
            .collect(joining(File.pathSeparator));

    String output =
        ChildJvm.start(List.of("-cp", classPath), RunSignUp.class, (Object[]) settings.split(" "))
            .finish();

    String queries = settings.contains("sole-writer") ? "\\d{1,3}" : "\\d+";
    assertThat(output)
        .containsPattern("(?m)^1 of 10000 addresses taken; queries: " + queries + "$");
  }
}
