package io.bloomgate.internal;

import static io.bloomgate.internal.MemoryBackend.bytes;
import static io.bloomgate.internal.MemoryBackend.evens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.bloomgate.SegmentInfo;
import io.bloomgate.SegmentInfo.State;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.testing.Eventually;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class UpkeepTest {
  private static MemoryBackend tenRangesOfAThousandKeys() {
    MemoryBackend backend = new MemoryBackend(1400);
    evens(10_000).forEach(backend::commit);
    backend.layout =
        LongStream.range(0, 10).mapToObj(n -> new KeySource.Span(bytes(2048 * n), 1024)).toList();
    return backend;
  }

  @Test
  void segmentWhoseScanFailsPassesThroughWhileTheOthersAreBuilt() throws Exception {
    try (MemoryBackend backend = tenRangesOfAThousandKeys()) {
      backend.onScannedKey =
          key -> {
            if (key == 4500) {
              backend.skipped.addAndGet(Duration.ofSeconds(30).toNanos());
            } else if (key == 5000) {
              throw new IllegalStateException("bad block");
            }
          };
      backend.segments.start();
      assertThatThrownBy(backend.segments::await)
          .isInstanceOf(ExecutionException.class)
          .hasRootCauseMessage("bad block");
      Eventually.await("the others", () -> backend.segments.stats().filteredSegments() == 9);
      assertThat(backend.segments.await(Duration.ZERO)).isFalse();
      assertThat(backend.segments.describe(null).get(2).state()).isEqualTo(State.UNBUILT);
      assertThat(backend.segments.whyPassingThrough()).contains("bad block");
      backend.assertAllFound();

      backend.onScannedKey = key -> {};
      assertThat(backend.segments.await(Duration.ofMinutes(2))).isTrue();
      assertThat(backend.segments.describe(null))
          .extracting(SegmentInfo::state)
          .containsOnly(State.READY);
    }
  }

  @Test
  void failedRebuildKeepsTheOldFilterAndIsRetried() throws Exception {
    try (MemoryBackend backend = new MemoryBackend(100_000).startWith(evens(1000))) {
      AtomicInteger failures = new AtomicInteger(2);
      backend.onScannedKey =
          key -> {
            if (key == 1000 && failures.getAndDecrement() > 0) {
              throw new OutOfMemoryError("injected");
            }
          };
      evens(3000).forEach(backend::put);
      backend.assertAllFound();
      assertThat(backend.segments.await(Duration.ofMinutes(2))).isTrue();
      assertThat(backend.segments.stats().failedRebuilds()).isEqualTo(2);
      assertThat(backend.leakOf(evens(50_000).map(n -> n + 1))).isLessThan(0.011);
    }
  }

  @Test
  void rangeThatIsBeingReadIsBuiltFirst() {
    try (MemoryBackend backend = tenRangesOfAThousandKeys()) {
      List<Long> order = new CopyOnWriteArrayList<>();
      backend.onScannedKey =
          key -> {
            if (key % 2048 == 0) {
              order.add(key / 2048);
              backend.contains(15_000);
            }
          };
      backend.startWith(LongStream.empty());
      assertThat(order).hasSize(10).startsWith(0L, 7L);
    }
  }

  @Test
  void idleUpkeepHasNoThread() throws InterruptedException {
    try (MemoryBackend backend = new MemoryBackend(1000)) {
      CompletableFuture<Thread> thread = new CompletableFuture<>();
      backend.onStep = step -> thread.complete(Thread.currentThread());
      backend.startWith(evens(5000));
      thread.join().join(60_000);
      assertThat(thread.join().isAlive()).isFalse();
    }
  }

  @Test
  void waitEndsWhileWritesGoOn() {
    try (MemoryBackend backend = new MemoryBackend(16).startWith(LongStream.empty())) {
      AtomicBoolean stop = new AtomicBoolean();
      long[] next = {1000};
      backend.onStep =
          step -> {
            for (int i = 0; i < 20 && !stop.get(); i++) {
              backend.put(next[0]++);
            }
          };
      evens(100).forEach(backend::put);
      backend.settle();
      stop.set(true);
      backend.settle().assertAllFound();
    }
  }

  @Test
  void closeEndsAWaitWithoutWaitingForTheScan() {
    CompletableFuture<Void> hang = new CompletableFuture<>();
    MemoryBackend backend = tenRangesOfAThousandKeys();
    backend.onScannedKey =
        key -> {
          backend.close();
          hang.join();
        };
    assertThatIllegalStateException()
        .isThrownBy(() -> backend.startWith(LongStream.empty()))
        .withMessageContaining("closed");
    hang.complete(null);
  }

  @Test
  void skippedLookupsAllocateNothing() {
    try (MemoryBackend backend = new MemoryBackend(1000).startWith(evens(5000))) {
      byte[][] keys = evens(5000).mapToObj(n -> bytes(n + 1)).toArray(byte[][]::new);
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long before = 0;
      for (int round = 0; round < 41; round++) {
        before = round == 1 ? threads.getCurrentThreadAllocatedBytes() : before;
        for (byte[] key : keys) {
          backend.segments.probe(key, backend.segments.hash(key), Segments.NOW);
        }
      }
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(20_000);
      assertThat(backend.segments.stats().skipped()).isGreaterThan(200_000);
    }
  }
}
