package io.bloomgate.internal;

import static io.bloomgate.internal.MemoryBackend.evens;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.internal.upkeep.GateConfig;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrowthTest {
  private static final long KEYS = 240_000;
  private static final long SEGMENT_KEYS = 30_000;

  enum Order {
    RANDOM,
    ASCENDING,
    DESCENDING,
    CLUSTERED;

    /** Returns the even number that is inserted as number {@code n}. */
    long key(long n) {
      return switch (this) {
        case RANDOM -> 2 * n * 0x9E3779B97F4A7C15L;
        case ASCENDING -> 2 * n;
        case DESCENDING -> -2 * n;
        case CLUSTERED -> ((n / 500 * 7 % 23) << 40) + 2 * n;
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void growsFromEmptyWithinItsRateAndMemory(Order order) {
    try (MemoryBackend backend = new MemoryBackend(SEGMENT_KEYS).startWith(LongStream.empty())) {
      for (long n = 1; n <= KEYS; n++) {
        backend.put(order.key(n));
        if (n % 40_000 == 0) {
          backend.settle();
          assertThat(backend.bitsPerKey()).isLessThanOrEqualTo(20);
          assertThat(backend.leakOf(LongStream.range(0, n).map(i -> order.key(i) + 1)))
              .isLessThan(0.01);
        }
      }
      backend.assertAllFound();
      assertThat(backend.segments.describe(null))
          .hasSizeBetween(8, 32)
          .allMatch(s -> s.keys() <= SEGMENT_KEYS && s.state() == SegmentInfo.State.READY);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1000, 26_000, 27_500, 100_000})
  void existingDataTakesTwelveBitsAKey(long keys) {
    try (MemoryBackend backend = new MemoryBackend(SEGMENT_KEYS).startWith(evens(keys))) {
      assertThat(backend.bitsPerKey()).isLessThanOrEqualTo(12);
      assertThat(backend.leakOf(evens(100_000).map(n -> n + 1))).isLessThan(0.01);
      assertThat(backend.segments.stats().keys()).isEqualTo(keys);
      backend.assertAllFound();
    }
  }

  @Test
  void keysAreCountedWhileUpkeepIsFarBehind() {
    try (MemoryBackend backend = new MemoryBackend(SEGMENT_KEYS).startWith(evens(1000))) {
      WriteEpoch stalled = backend.announce(0);
      evens(KEYS).skip(1000).forEach(backend::put);
      assertThat(backend.segments.stats().keys()).isBetween(KEYS - 100, KEYS);
      stalled.end();
      assertThat(backend.settle().segments.stats().keys()).isEqualTo(KEYS);
    }
  }

  @Test
  void tenKeysTakeLessThanAKilobyte() {
    try (MemoryBackend backend = new MemoryBackend(4_000_000).startWith(evens(10))) {
      assertThat(backend.segments.stats().filterBytes()).isBetween(64L, 1024L);
    }
  }

  @Test
  void backendThatCannotSplitGrowsAsOneSegment() {
    try (MemoryBackend backend = new MemoryBackend(GateConfig.NEVER_SPLIT).startWith(evens(10))) {
      evens(100_000).forEach(backend::put);
      assertThat(backend.settle().segments.describe(null)).hasSize(1);
      assertThat(backend.leakOf(evens(100_000).map(n -> n + 1))).isLessThan(0.01);
      backend.assertAllFound();
    }
  }
}
