package io.bloomgate.internal;

import static io.bloomgate.internal.MemoryBackend.bytes;
import static io.bloomgate.internal.MemoryBackend.evens;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.GrowthTest.Order;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HealingTest {
  private static final long KEYS = 30_000;

  @ParameterizedTest
  @EnumSource(names = {"RANDOM", "ASCENDING"})
  void afterTenTurnoversRateAndMemoryFollowTheLiveKeys(Order order) {
    try (MemoryBackend backend = new MemoryBackend(8000)) {
      backend.startWith(LongStream.range(0, KEYS).map(order::key));
      for (long n = 0; n < 10 * KEYS; n++) {
        backend.put(order.key(n + KEYS));
        backend.delete(order.key(n));
      }
      backend.settle();
      assertThat(backend.leakOf(LongStream.range(9 * KEYS, 11 * KEYS).map(n -> order.key(n) + 1)))
          .isLessThan(0.01);
      assertThat(backend.bitsPerKey()).isLessThan(25);
      assertThat(backend.segments.stats().segments()).isLessThan(14);
      backend.assertAllFound();
    }
  }

  @Test
  void falsePositivesRebuildTheirSegmentAlone() {
    try (MemoryBackend backend = new MemoryBackend(8000).startWith(evens(KEYS))) {
      long rebuilds = backend.segments.stats().rebuilds();
      evens(100).forEach(backend::deleteSilently);
      assertThat(backend.leakOf(evens(64))).isEqualTo(1);
      assertThat(backend.settle().segments.stats().rebuilds()).isEqualTo(rebuilds + 1);
      assertThat(backend.leakOf(evens(100))).isLessThan(0.1);
    }
  }

  @Test
  void healingDoesNotSlowDownWithUse() {
    try (MemoryBackend backend = new MemoryBackend(100_000).startWith(evens(KEYS))) {
      for (long live = KEYS; live > KEYS / 4; live -= live / 8) {
        long[] gone = evens(live).skip(live - live / 8).toArray();
        LongStream.of(gone).forEach(backend::deleteSilently);
        assertThat(backend.leakOf(LongStream.of(gone).limit(500))).isEqualTo(1);
        assertThat(backend.settle().leakOf(LongStream.of(gone))).isLessThan(0.03);
      }
    }
  }

  @Test
  void oneHotFalsePositiveDoesNotRebuildForever() {
    try (MemoryBackend backend = new MemoryBackend(8000).startWith(evens(1000))) {
      long unlucky = 1;
      while (backend.leakOf(LongStream.of(unlucky)) == 0) {
        unlucky += 2;
      }
      for (int i = 0; i < 20_000; i++) {
        assertThat(backend.contains(unlucky)).isFalse();
        if (i % 64 == 0) {
          backend.settle();
        }
      }
      assertThat(backend.segments.stats().rebuilds()).isLessThan(12);
    }
  }

  @Test
  void emptiedSegmentsMerge() {
    try (MemoryBackend backend = new MemoryBackend(2000).startWith(evens(KEYS))) {
      assertThat(backend.segments.stats().segments()).isGreaterThan(15);
      evens(KEYS - 10).forEach(backend::delete);
      assertThat(backend.settle().segments.stats().segments()).isEqualTo(1);
      assertThat(backend.segments.stats().filterBytes()).isLessThan(1024);
      backend.assertAllFound();
    }
  }

  @Test
  void rangeDeleteFreesItsMemory() {
    try (MemoryBackend backend = new MemoryBackend(100_000).startWith(evens(KEYS))) {
      evens(KEYS - 3000).forEach(backend::deleteSilently);
      backend.segments.rangeDeleted(bytes(0), bytes(2 * (KEYS - 3000)));
      assertThat(backend.settle().bitsPerKey()).isLessThan(12);
    }
  }
}
