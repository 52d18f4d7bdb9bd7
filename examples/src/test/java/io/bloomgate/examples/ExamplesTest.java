package io.bloomgate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.dao.SharedMariaDb;
import io.bloomgate.store.KeyValueStore;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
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
  void ingestStoresEachEventOnceAnHour(@TempDir Path directory) throws Throwable {
    Executable ingest = () -> DeduplicatingIngest.main(new String[] {directory.toString()});

    List<String> first = output(ingest);

    assertThat(first.get(0)).isEqualTo("stored 90000, dropped 10000 duplicates");
    assertThat(number(first.get(1))).isBetween(1L, 100_000L);
    assertThat(output(ingest).get(0)).isEqualTo("stored 0, dropped 100000 duplicates");
    InstantSource later = InstantSource.offset(InstantSource.system(), Duration.ofHours(1));
    assertThat(output(() -> DeduplicatingIngest.ingest(directory, later)).get(0))
        .isEqualTo(first.get(0));
  }

  @Test
  void wrappedDaoFindsEveryUserWithFewQueries() throws Throwable {
    List<String> lines = output(() -> WrappedDao.main(new String[0]));

    assertThat(lines.get(0)).isEqualTo("100000 lookups found 1001 of 1001 users");
    assertThat(number(lines.get(1))).isBetween(1001L, 1400L);
  }

  @Test
  void myBatisMapperFindsEveryOrderWithFewQueries() throws Throwable {
    String url = SharedMariaDb.newDatabase("mariadb");

    List<String> lines = output(() -> MyBatisOrders.main(new String[] {url}));

    assertThat(lines)
        .startsWith("the second order 7 was refused", "10000 lookups found 100 orders");
    assertThat(number(lines.get(2))).isBetween(100L, 150L);
  }

  @Test
  void secondaryIndexFindsTheUsersOfACity(@TempDir Path directory) throws Throwable {
    assertThat(output(() -> SecondaryIndex.main(new String[] {directory.toString()})))
        .containsExactly(
            "in York: [1, 4]", "after a move and a delete: [3, 4]", "anyone in Paris: false");
  }

  @Test
  void secondaryIndexFollowsEveryWrite(@TempDir Path directory) {
    List<String> names = List.of("", "ab", "abc", "ab\0c", "ab\1");
    Map<Long, String> expected = new TreeMap<>();
    Random random = new Random(1);
    try (var cities = KeyValueStore.builder(directory).open(Codec.int64(), Codec.utf8())) {
      SecondaryIndex index = new SecondaryIndex(cities);
      for (int step = 0; step < 300; step++) {
        long user = random.nextLong(-4, 4);
        if (random.nextInt(4) == 0) {
          index.delete(user);
          expected.remove(user);
        } else {
          String city = names.get(random.nextInt(names.size()));
          index.put(user, city);
          expected.put(user, city);
        }
        assertThat(cities.get(user)).isEqualTo(expected.get(user));
        for (String city : names) {
          List<Long> users =
              expected.keySet().stream().filter(id -> city.equals(expected.get(id))).toList();
          assertThat(index.usersIn(city)).isEqualTo(users);
          assertThat(index.hasUsersIn(city)).isEqualTo(!users.isEmpty());
        }
      }
    }
  }
}
