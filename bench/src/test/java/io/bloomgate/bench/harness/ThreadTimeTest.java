package io.bloomgate.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ThreadTimeTest {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  @Test
  void threadsSideBySideShareTheTime() {
    List<ThreadTime> threads = Collections.nCopies(CORES, new ThreadTime(500, 1500, 10));
    assertThat(ThreadTime.nanosEach(threads)).isEqualTo(100.0 / CORES);
  }

  @Test
  void threadsThatQueueForTheCoresAreNoFasterThanOne() {
    List<ThreadTime> threads =
        LongStream.range(0, 8L * CORES)
            .mapToObj(turn -> new ThreadTime(-1000 * turn, -1000 * turn + 1000, 10))
            .toList();
    assertThat(ThreadTime.nanosEach(threads)).isEqualTo(100.0);
  }
}
