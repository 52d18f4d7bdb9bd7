package io.bloomgate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
  private static List<String> output(Executable example) throws Throwable {
    PrintStream console = System.out;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    System.setOut(new PrintStream(bytes, true, UTF_8));
    try {
      example.execute();
    } finally {
      System.setOut(console);
    }
    console.print(bytes.toString(UTF_8));
    return bytes.toString(UTF_8).lines().toList();
  }

  private static long number(String line) {
    return Long.parseLong(line.replaceAll("\\D", ""));
  }

  @Test
  void ingestStoresEachEventOnce(@TempDir Path directory) throws Throwable {
    Executable ingest = () -> DeduplicatingIngest.main(new String[] {directory.toString()});

    List<String> first = output(ingest);

    assertThat(first.get(0)).isEqualTo("stored 90000, dropped 10000 duplicates");
    assertThat(number(first.get(1))).isBetween(1L, 90_000L);
    assertThat(output(ingest).get(0)).isEqualTo("stored 0, dropped 100000 duplicates");
  }

  @Test
  void wrappedDaoFindsEveryUserWithFewQueries() throws Throwable {
    List<String> lines = output(() -> WrappedDao.main(new String[0]));

    assertThat(lines.get(0)).isEqualTo("100000 lookups found 1001 of 1001 users");
    assertThat(number(lines.get(1))).isBetween(1001L, 1400L);
  }
}
