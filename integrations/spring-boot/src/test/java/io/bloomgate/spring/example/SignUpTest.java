package io.bloomgate.spring.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class SignUpTest {
  @Test
  void findsTheOneAddressWithFewQueries() throws Exception {
    PrintStream console = System.out;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      RunSignUp.main(new String[0]);
    } finally {
      System.setOut(console);
    }
    assertThat(output.toString(UTF_8))
        .containsPattern("(?m)^1 of 10000 addresses taken; queries: \\d{1,3}$");
  }
}
