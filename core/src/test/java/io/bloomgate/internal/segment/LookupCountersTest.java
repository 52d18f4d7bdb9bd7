package io.bloomgate.internal.segment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LookupCountersTest {
  @Test
  void countsExactlyWithMoreThreadsThanCellsComingAndGoing() throws InterruptedException {
    LookupCounters counters = new LookupCounters();
    Runnable count =
        () -> IntStream.range(0, 5000).forEach(i -> counters.increment(LookupCounters.FOUND));
    for (int wave = 0; wave < 3; wave++) {
      List<Thread> threads = Stream.generate(() -> new Thread(count)).limit(300).toList();
      threads.forEach(Thread::start);
      for (Thread thread : threads) {
        thread.join();
      }
    }
    assertThat(counters.sum(LookupCounters.FOUND)).isEqualTo(3 * 300 * 5000);
    assertThat(counters.sum(LookupCounters.SKIPPED)).isZero();
  }
}
