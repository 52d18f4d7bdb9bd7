package io.bloomgate.internal;

import static io.bloomgate.internal.MemoryBackend.evens;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.bloom.Sizing;
import io.bloomgate.internal.upkeep.FilterBudget;
import java.util.Random;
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
      assertThat(backend.segments.describe())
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
}
