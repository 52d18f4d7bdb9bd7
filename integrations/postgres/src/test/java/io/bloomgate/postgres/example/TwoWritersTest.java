package io.bloomgate.postgres.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Postgres;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class TwoWritersTest {
  @Test
  void exampleFindsTheScriptsRow() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    TwoWriters.run(Postgres.shared().newSchema(), new PrintStream(out, true, UTF_8));
    assertThat(out.toString(UTF_8))
        .contains("strict, at once: true", "leased, after 250 ms: true")
        .containsPattern("no query: [1-9]\\d* of");
  }
}
