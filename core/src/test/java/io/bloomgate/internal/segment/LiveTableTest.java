package io.bloomgate.internal.segment;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.bloom.BlockedBloom;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writers that hold different locks of one table. */
class LiveTableTest {
  private static final byte[] KEY = {1};
  private static final int KEYS_EACH = 20;

  private static LiveTable tableOf(int blocks) {
    Segment segment = Segment.empty(new BlockedBloom(8, blocks), Long.MAX_VALUE);
    return new LiveTable(new SegmentTable(List.of(segment)), null);
  }

  private static LongStream hashes(int writer, int round) {
    return new SplittableRandom(2L * round + writer).longs(KEYS_EACH);
  }

  /** The filters are so small that both writers change the same words, yet far from full. */
  @Test
  void racingAddsLoseNoBit() {
    List<LiveTable> tables = Stream.generate(() -> tableOf(3)).limit(5000).toList();
    AtomicInteger arrivals = new AtomicInteger();
    CompletableFuture<Void> other =
        CompletableFuture.runAsync(() -> addToEach(tables, 0, arrivals));
    addToEach(tables, 1, arrivals);
    other.join();

    for (int round = 0; round < tables.size(); round++) {
      LiveTable live = tables.get(round);
      LongStream added = LongStream.concat(hashes(0, round), hashes(1, round));
      assertThat(added.filter(hash -> !live.table().mightContain(0, hash)).count()).isZero();
      assertThat(live.adds()).isEqualTo(2 * KEYS_EACH);
    }
  }

  private static void addToEach(List<LiveTable> tables, int writer, AtomicInteger arrivals) {
    for (int round = 0; round < tables.size(); round++) {
      LiveTable live = tables.get(round);
      arrivals.incrementAndGet();
      // A short spin lines the writers up if both are running, and costs little if not.
      for (int spins = 0; spins < 10_000 && arrivals.get() < 2 * (round + 1); spins++) {
        Thread.onSpinWait();
      }
      hashes(writer, round).forEach(hash -> live.add(KEY, hash, 0, false));
    }
  }

  @Test
  void rebuildWaitsForTheEarlierWritesOfEveryStripeAndForNoLaterOne() {
    LiveTable live = tableOf(64);
    List<WriteEpoch> earlier =
        new SplittableRandom(1)
            .longs(200)
            .mapToObj(hash -> Objects.requireNonNull(live.add(KEY, hash, 0, true)))
            .toList();
    List<WriteEpoch> closed = live.closeEpochs();
    new SplittableRandom(2).longs(200).forEach(hash -> live.add(KEY, hash, 0, true));

    for (WriteEpoch write : earlier) {
      assertThat(closed).anyMatch(epoch -> !epoch.allEnded());
      write.end();
    }
    assertThat(closed).allMatch(WriteEpoch::allEnded);
  }

  @Test
  void sampledDeletesOfALargeFilterCountTheStoredKeysAlone() {
    LiveTable live = tableOf(20_000);
    long[] stored = new SplittableRandom(1).longs(400_000).toArray();
    LongStream.of(stored).forEach(hash -> live.add(KEY, hash, 0, false));
    SplittableRandom absent = new SplittableRandom(2);
    for (int i = 0; i < 100_000; i++) {
      live.deleted(KEY, stored[i]);
      live.deleted(KEY, absent.nextLong());
    }
    assertThat(live.table().segment(0).deletes()).isBetween(96_000L, 104_000L);
  }
}
