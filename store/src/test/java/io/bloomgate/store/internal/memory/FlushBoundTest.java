package io.bloomgate.store.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The choice of what to flush, with the background work run by the test. */
class FlushBoundTest {
  private static final long LIMIT = 8000;

  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final FlushBound bound = new FlushBound(LIMIT, tasks::add);

  private final class Buffer extends FlushBound.Holder {
    final List<Long> flushes = new ArrayList<>();
    long held;
    boolean fails;

    Buffer() {
      bound.join(this);
    }

    void write(long bytes) {
      held += bytes;
      bound.add(this, bytes);
      while (!tasks.isEmpty()) {
        tasks.remove().run();
      }
    }

    @Override
    long measure() {
      return held;
    }

    @Override
    void flush() {
      flushes.add(held);
      held = fails ? held : 0;
    }
  }

  @Test
  void manySmallIdleHoldersMakeWayForABusyOne() {
    List<Buffer> idle = Stream.generate(Buffer::new).limit(200).toList();
    idle.forEach(each -> each.write(24));
    Buffer busy = new Buffer();
    for (int i = 0; i < 200_000; i++) {
      busy.write(10);
    }
    assertThat(busy.flushes).allMatch(bytes -> bytes > LIMIT / 8);
    assertThat(busy.flushes).last().isEqualTo(LIMIT * 6 / 8 + 10);
    assertThat(idle).allMatch(each -> each.flushes.size() <= 1);
  }

  @Test
  void holderThatFlushesItselfInTimeIsLeftAlone() {
    Buffer alone = new Buffer();
    for (int i = 0; i < 20_000; i++) {
      alone.write(10);
      alone.held %= LIMIT / 2;
    }
    assertThat(alone.flushes).isEmpty();
  }

  @Test
  void bytesThatAFlushFailsToFreeAreNotFlushedAgainAndAgain() {
    Buffer failing = new Buffer();
    failing.fails = true;
    failing.write(7000);
    Buffer busy = new Buffer();
    for (int i = 0; i < 2000; i++) {
      busy.write(10);
    }
    assertThat(failing.flushes).hasSize(1);
    assertThat(busy.flushes).isNotEmpty().allMatch(bytes -> bytes > LIMIT / 2);
  }

  @Test
  void holderThatHasLeftCountsNoMore() {
    Buffer gone = new Buffer();
    gone.write(5000);
    bound.leave(gone);
    gone.write(5000);
    Buffer staying = new Buffer();
    staying.write(5900);
    assertThat(gone.flushes).isEmpty();
    assertThat(staying.flushes).isEmpty();
  }

  @Test
  void writerWaitsAboveTheLimitButNotForEver() throws Exception {
    Buffer stuck = new Buffer();
    Thread writer = new Thread(() -> bound.add(stuck, LIMIT + 1));
    writer.start();
    Eventually.await("the writer to wait", () -> writer.getState() == Thread.State.TIMED_WAITING);
    Eventually.await("the writer to go on", () -> !writer.isAlive());
  }
}
