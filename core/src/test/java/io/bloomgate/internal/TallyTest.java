package io.bloomgate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void countsExactlyWithMoreThreadsThanCellsComingAndGoing() throws InterruptedException {
    Tally tally = new Tally();
    Runnable count = () -> IntStream.range(0, 5000).forEach(i -> tally.increment(Tally.FOUND));
    for (int wave = 0; wave < 3; wave++) {
      List<Thread> threads = Stream.generate(() -> new Thread(count)).limit(300).toList();
      threads.forEach(Thread::start);
      for (Thread thread : threads) {
        thread.join();
      }
    }
    assertThat(tally.sum(Tally.FOUND)).isEqualTo(3 * 300 * 5000);
    assertThat(tally.sum(Tally.SKIPPED)).isZero();
  }
}
