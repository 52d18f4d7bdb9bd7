package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import java.util.stream.LongStream;

/** Builds a gate on the table {@code big}, in a JVM of its own whose heap the test limits. */
final class StreamedKeys {
  private StreamedKeys() {}

  public static void main(String[] arguments) {
    long keys = Long.parseLong(arguments[0]);
    HikariDataSource source = new HikariDataSource();
    source.setJdbcUrl(System.getenv("URL"));
    source.setUsername("admin");
    source.setPassword(System.getenv("PASSWORD"));
    JdbcKeys<Long> column = JdbcKeys.int64(source, "big", "id");
    try (source;
        Gate<Long> gate =
            ready(Gate.builder(Codec.int64()).keys(column).soleWriter().checksPerSecond(0))) {
      long missing = LongStream.rangeClosed(1, keys).filter(id -> skips(gate, id)).count();
      long passed = LongStream.range(-1_000_000, 0).filter(id -> !skips(gate, id)).count();
      GateStats stats = gate.stats();
      System.out.printf(
          "%d keys, %d missing, %d of 1M absent keys passed, %d scans, %d filter bytes, %d MB heap%n",
          stats.keys(),
          missing,
          passed,
          stats.rebuilds(),
          stats.filterBytes(),
          Runtime.getRuntime().maxMemory() >> 20);
      assertThat(passed).isLessThan(1000);
    }
  }
}
