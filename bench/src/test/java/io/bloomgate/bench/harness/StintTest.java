package io.bloomgate.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StintTest {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  @Test
  void threadsSideBySideShareTheTime() {
    List<Stint> threads = Collections.nCopies(CORES, new Stint(500, 1500, 10));
    assertThat(Stint.nanosEach(threads)).isEqualTo(100.0 / CORES);
  }

  @Test
  void threadsThatQueueForTheCoresAreNoFasterThanOne() {
    List<Stint> threads =
        LongStream.range(0, 8L * CORES)
            .mapToObj(turn -> new Stint(-1000 * turn, -1000 * turn + 1000, 10))
            .toList();
    assertThat(Stint.nanosEach(threads)).isEqualTo(100.0);
  }
}
