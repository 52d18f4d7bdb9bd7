package io.bloomgate.postgres.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FenceChooserTest {
  private long now;
  private final FenceChooser chooser = new FenceChooser(() -> now);

  /** Plays ten seconds of lookups. Returns their rate, as a share of that of the faster way. */
  private double play(int threads, long fenceMicros, long queryMicros) {
    long start = now;
    long lookups = 0;
    for (; now - start < 10_000_000_000L; lookups++) {
      boolean fence = chooser.prefersFence();
      long nanos = 1000 * (fence ? fenceMicros : queryMicros);
      now += nanos / threads;
      if (fence) {
        chooser.fenceTook(nanos);
      } else {
        chooser.backendTook(nanos);
      }
    }
    return 1000.0 * lookups * Math.min(fenceMicros, queryMicros) / threads / (now - start);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 264, 25",
    "1, 5000, 25",
    "1, 50000, 25",
    "1, 264, 3000",
    "64, 400, 1500",
    "64, 9000, 1500"
  })
  void staysCloseToTheFasterWayAsTheLoadChanges(int threads, long fence, long query) {
    play(threads, fence, query);
    assertThat(play(threads, fence, query)).isGreaterThan(0.95);
    assertThat(play(64, 400, 1500)).isGreaterThan(0.7);
    assertThat(play(1, 264, 25)).isGreaterThan(0.9);
  }

  @Test
  void queryIsNotJudgedBeforeItIsCompiled() {
    int queries = 0;
    for (int lookup = 0; lookup < 100_000; lookup++) {
      if (chooser.prefersFence()) {
        now += 55_000;
        chooser.fenceTook(55_000);
      } else {
        long nanos = ++queries < 10_000 ? 250_000 : 40_000;
        now += nanos;
        chooser.backendTook(nanos);
      }
    }
    assertThat(queries).isGreaterThan(90_000);
  }
}
