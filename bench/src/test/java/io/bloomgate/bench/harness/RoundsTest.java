package io.bloomgate.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RoundsTest {
  @Test
  void rivalsAlternateAndWarmUpsAreDropped() throws Exception {
    AtomicInteger turn = new AtomicInteger();
    Map<String, Rounds.Task<Integer>> tasks = new LinkedHashMap<>();
    tasks.put("a", turn::incrementAndGet);
    tasks.put("b", turn::incrementAndGet);

    assertThat(new Rounds(1, 3).collect(tasks, new Progress(new PrintWriter(Writer.nullWriter()))))
        .containsExactly(Map.entry("a", List.of(4, 5, 8)), Map.entry("b", List.of(3, 6, 7)));
  }

  @Test
  void oneSlowRoundMovesNeitherMedianNorSpread() {
    Timing timing = new Timing(List.of(9.0, 10.0, 5_000.0, 11.0, 8.0));

    assertThat(timing.median()).isEqualTo(10);
    assertThat(timing.spread()).isEqualTo(0.2);
    assertThat(timing.speedOver(new Timing(List.of(30.0)))).isEqualTo(3);
  }
}
