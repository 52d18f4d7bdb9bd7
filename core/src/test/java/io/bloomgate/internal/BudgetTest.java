package io.bloomgate.internal;

import static io.bloomgate.internal.MemoryBackend.evens;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.bloom.Sizing;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final long KEYS = 200_000;
  private static final long FOUR_BITS_A_KEY = KEYS / 2;

  /** Nine in ten absent keys fall in the tenth of the key space that starts at {@code hot}. */
  private static LongStream skewed(long hot, Random random) {
    return LongStream.generate(
            () -> random.nextInt(10) > 0 ? hot + random.nextLong(KEYS / 10) : random.nextLong(KEYS))
        .map(n -> 2 * n + 1)
        .limit(60_000);
  }

  @Test
  void bitsGoWhereAbsentLookupsLandAndFollowThem() {
    Random random = new Random(1);
    try (MemoryBackend backend = new MemoryBackend(5000, new FilterBudget(FOUR_BITS_A_KEY))) {
      backend.startWith(evens(KEYS));
      double even = Sizing.rate(4, Sizing.probes(4));
      for (long hot : new long[] {KEYS / 2, 0}) {
        for (int round = 0; round < 4; round++) {
          backend.leakOf(skewed(hot, random));
          assertThat(backend.segments.stats().filterBytes()).isLessThanOrEqualTo(FOUR_BITS_A_KEY);
          backend.settle();
        }
        assertThat(backend.leakOf(skewed(hot, random))).isLessThan(even / 3);
      }
      backend.assertAllFound();
    }
  }

  @Test
  void growthNeverExceedsTheBudget() {
    try (MemoryBackend backend = new MemoryBackend(20_000, new FilterBudget(FOUR_BITS_A_KEY))) {
      backend.startWith(LongStream.empty());
      for (long n = 0; n < KEYS; n++) {
        backend.put(GrowthTest.Order.RANDOM.key(n));
        if (n % 100 == 0) {
          assertThat(backend.segments.stats().filterBytes()).isLessThanOrEqualTo(FOUR_BITS_A_KEY);
        }
      }
      assertThat(backend.settle().leakOf(new Random(1).longs(20_000).map(n -> n | 1)))
          .isLessThan(0.3);
      backend.assertAllFound();
    }
  }

  @Test
  void withoutMemoryEverythingPassesThrough() {
    try (MemoryBackend backend =
        new MemoryBackend(500, new FilterBudget(0)).startWith(evens(2000))) {
      assertThat(backend.leakOf(evens(1000).map(n -> n + 1))).isEqualTo(1);
      assertThat(backend.segments.describe(null))
          .allMatch(segment -> segment.state() == SegmentInfo.State.OVER_BUDGET);
      assertThat(backend.segments.whyPassingThrough()).contains("budget");
      backend.assertAllFound();
    }
  }

  @Test
  void gatesShareOneBudgetAndReturnItOnClose() {
    FilterBudget budget = new FilterBudget(60_000);
    try (MemoryBackend first = new MemoryBackend(10_000, budget).startWith(evens(40_000))) {
      assertThat(first.bitsPerKey()).isGreaterThan(11);
      try (MemoryBackend second = new MemoryBackend(10_000, budget).startWith(evens(40_000))) {
        for (int turn = 0; turn < 8; turn++) {
          first.settle();
          second.settle();
        }
        assertThat(second.bitsPerKey()).isGreaterThan(4.5);
        assertThat(first.bitsPerKey() + second.bitsPerKey()).isLessThanOrEqualTo(12);
      }
      assertThat(first.settle().bitsPerKey()).isGreaterThan(10.5);
    }
  }

  @Test
  void filtersThatAreLoadedAtTheSameTimeShareTheBudget() throws Exception {
    ByteArrayOutputStream saved = new ByteArrayOutputStream();
    long filterBytes;
    try (MemoryBackend backend = new MemoryBackend(100_000).startWith(evens(10_000))) {
      backend.segments.save(new DataOutputStream(saved));
      filterBytes = backend.segments.stats().filterBytes();
    }
    FilterBudget budget = new FilterBudget(filterBytes * 3 / 2);
    GateConfig config = new GateConfig("test", (from, to, sink) -> {}, 100_000, 0.01, budget);
    List<Segments> loaded = new ArrayList<>();
    // The second is loaded while the first is in the middle of its filter.
    InputStream interrupted =
        new SequenceInputStream(
            new ByteArrayInputStream(saved.toByteArray(), 0, 1000),
            new FilterInputStream(
                new ByteArrayInputStream(saved.toByteArray(), 1000, saved.size())) {
              @Override
              public int read(byte[] bytes, int offset, int length) throws IOException {
                if (loaded.isEmpty()) {
                  loaded.add(load(config, new ByteArrayInputStream(saved.toByteArray())));
                }
                return super.read(bytes, offset, length);
              }
            });
    loaded.add(load(config, interrupted));

    assertThat(loaded)
        .extracting(gate -> gate.stats().filterBytes())
        .containsExactly(0L, filterBytes);
    loaded.forEach(Segments::close);
    assertThat(budget.free()).isEqualTo(filterBytes * 3 / 2);
  }

  private static Segments load(GateConfig config, InputStream in) throws IOException {
    return Segments.load(config, new TestEnvironment(), null, new DataInputStream(in), 1 << 20);
  }

  @Test
  void oldFilterGoesFirstIfThereIsNoRoomForTheNewOneBesideIt() {
    FilterBudget budget = new FilterBudget(40_000, new MemoryPool(16_000));
    try (MemoryBackend backend =
        new MemoryBackend(GateConfig.NEVER_SPLIT, budget).startWith(evens(20_000))) {
      List<Long> bytesBesideTheNew = new CopyOnWriteArrayList<>();
      backend.onStep =
          step -> {
            if (step == RebuildStep.READY_TO_PUBLISH) {
              bytesBesideTheNew.add(backend.segments.stats().filterBytes());
            }
          };
      evens(24_000).skip(20_000).forEach(backend::put);

      assertThat(backend.settle().bitsPerKey()).isGreaterThan(11);
      assertThat(bytesBesideTheNew).containsOnly(0L);
      backend.assertAllFound();
    }
  }

  @Test
  void smallFilterTakesNoFreeMemoryUntilLookupsNeedIt() throws IOException {
    ByteArrayOutputStream saved = new ByteArrayOutputStream();
    try (MemoryBackend backend =
        new MemoryBackend(100_000, new FilterBudget(5000)).startWith(evens(10_000))) {
      backend.segments.save(new DataOutputStream(saved));
    }
    KeySource source =
        (from, to, sink) -> evens(10_000).forEach(key -> sink.accept(MemoryBackend.bytes(key), 8));
    GateConfig config = new GateConfig("test", source, 100_000, 0.01, new FilterBudget(100_000));
    AtomicLong looks = new AtomicLong();
    TestEnvironment counting =
        new TestEnvironment() {
          @Override
          public void execute(Runnable task) {
            super.execute(
                () -> {
                  task.run();
                  looks.incrementAndGet();
                });
          }
        };
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(saved.toByteArray()));
    try (Segments gate = Segments.load(config, counting, null, in, saved.size())) {
      gate.start();
      Eventually.await("a look", () -> looks.get() > 0);
      assertThat(gate.describe(null))
          .extracting(SegmentInfo::state)
          .containsExactly(SegmentInfo.State.READY);
      assertThat(gate.stats().rebuilds()).isZero();

      evens(50_000)
          .mapToObj(n -> MemoryBackend.bytes(n + 1))
          .map(key -> gate.probe(key, gate.hash(key), Segments.NOW))
          .filter(probe -> probe != Probe.ABSENT)
          .forEach(probe -> gate.answered(probe, false, false));
      Eventually.await("a larger filter", () -> gate.stats().filterBytes() > 10_000);
    }
  }
}
