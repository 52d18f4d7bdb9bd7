package io.bloomgate.internal;

import static io.bloomgate.internal.MemoryBackend.bytes;
import static io.bloomgate.internal.MemoryBackend.evens;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.Eventually;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds a rebuild at each of its steps while writes arrive. */
class RebuildRaceTest {
  private static final long KEYS = 1500;

  /** Spread over the key space, and enough that false positives cannot hide a loss. */
  private static final List<Long> RACERS =
      LongStream.range(0, 30).map(n -> 100 * n + 1).boxed().toList();

  /** The kinds of rebuild, each set off by changes that it has yet to hear of. */
  enum Kind {
    FIRST_BUILD,
    REFIT,
    SPLIT,
    MERGE,
    /** A refit with no memory for a log, so that writers add to its filter. */
    UNLOGGED;

    MemoryBackend prepare() {
      MemoryBackend backend =
          this == UNLOGGED
              ? new MemoryBackend(100_000, new FilterBudget(Long.MAX_VALUE, new MemoryPool(0)))
              : new MemoryBackend(this == REFIT ? 100_000 : 1000);
      evens(KEYS).forEach(backend::commit);
      if (this == UNLOGGED) {
        // A write during each of the two attempts at the first build leaves the gate expecting
        // more.
        backend.onStep = step -> backend.put(0);
        // Beside those writes, the first wait may end before the last rebuild has.
        backend.startWith(LongStream.empty()).settle().onStep = step -> {};
        return backend;
      }
      return this == FIRST_BUILD ? backend : backend.startWith(LongStream.empty());
    }

    void trigger(MemoryBackend backend) {
      switch (this) {
        case FIRST_BUILD -> backend.segments.start();
        case REFIT, UNLOGGED -> {}
        case SPLIT -> LongStream.range(-900, 0).forEach(backend::commit);
        case MERGE -> evens(KEYS - 10).forEach(backend::deleteSilently);
      }
      backend.segments.rangeDeleted(bytes(Long.MIN_VALUE), bytes(Long.MAX_VALUE));
    }
  }

  static Stream<Arguments> kindsAndSteps() {
    return Arrays.stream(Kind.values())
        .flatMap(kind -> Arrays.stream(RebuildStep.values()).map(step -> Arguments.of(kind, step)));
  }

  /** Runs the action on the upkeep's thread, the first time that a rebuild is at the step. */
  private static void at(MemoryBackend backend, RebuildStep step, Runnable action) {
    AtomicBoolean done = new AtomicBoolean();
    backend.onStep =
        reached -> {
          if (reached == step && !done.getAndSet(true)) {
            action.run();
          }
        };
  }

  @ParameterizedTest
  @MethodSource("kindsAndSteps")
  void keyWrittenDuringRebuildIsFound(Kind kind, RebuildStep step) {
    try (MemoryBackend backend = kind.prepare()) {
      // Every rebuild gets keys of its own, which are checked before a later scan can repair them.
      long[] rounds = {0};
      AtomicBoolean lost = new AtomicBoolean();
      backend.onStep =
          reached -> {
            if (rounds[0] > 0
                && !RACERS.stream().allMatch(k -> backend.contains(k + 2 * rounds[0]))) {
              lost.set(true);
            }
            if (reached == step && rounds[0] < 4) {
              rounds[0]++;
              RACERS.forEach(key -> backend.put(key + 2 * rounds[0]));
            }
          };
      kind.trigger(backend);
      backend.settle().assertAllFound();
      assertThat(rounds[0]).isPositive();
      assertThat(lost).isFalse();
      assertThat(backend.segments.stats().failedRebuilds()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void rebuildDoesNotScanUntilAnEarlierWriteHasEnded(Kind kind) {
    try (MemoryBackend backend = kind.prepare()) {
      List<WriteEpoch> epochs = RACERS.stream().map(backend::announce).toList();
      Queue<RebuildStep> steps = new ConcurrentLinkedQueue<>();
      backend.onStep = steps::add;
      long pauses = backend.pauses.get();
      kind.trigger(backend);
      CompletableFuture<?> settled = CompletableFuture.runAsync(backend::settle);
      Eventually.await("three waits", () -> backend.pauses.get() >= pauses + 3);
      assertThat(List.copyOf(steps)).containsOnly(RebuildStep.LOG_STARTED);
      assertThat(settled).isNotDone();
      RACERS.forEach(backend::commit);
      epochs.forEach(WriteEpoch::end);
      settled.join();
      backend.assertAllFound();
    }
  }

  @ParameterizedTest
  @MethodSource("kindsAndSteps")
  void writeThatBeginsDuringARebuildAndLandsAfterItIsFound(Kind kind, RebuildStep step) {
    try (MemoryBackend backend = kind.prepare()) {
      CompletableFuture<List<WriteEpoch>> epochs = new CompletableFuture<>();
      at(backend, step, () -> epochs.complete(RACERS.stream().map(backend::announce).toList()));
      long rebuilds = backend.segments.stats().rebuilds();
      kind.trigger(backend);
      CompletableFuture<?> settled = CompletableFuture.runAsync(backend::settle);
      Eventually.await("the rebuild", () -> backend.segments.stats().rebuilds() > rebuilds);
      RACERS.forEach(backend::commit);
      assertThat(RACERS).allMatch(backend::contains);
      epochs.join().forEach(WriteEpoch::end);
      settled.join();
      backend.assertAllFound();
    }
  }

  @ParameterizedTest
  @EnumSource
  void invalidationCallsOffARebuildThatHasBegun(RebuildStep step) {
    try (MemoryBackend backend = Kind.REFIT.prepare()) {
      at(
          backend,
          step,
          () -> {
            Runnable resume = backend.segments.passThrough("unknown keys");
            RACERS.forEach(backend::commit);
            assertThat(RACERS).allMatch(backend::contains);
            backend.segments.invalidate();
            resume.run();
          });
      Kind.REFIT.trigger(backend);
      backend.settle().assertAllFound();
      assertThat(backend.segments.whyPassingThrough()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void keysOnBothSidesOfASealAreFound(RebuildStep step) {
    try (MemoryBackend backend = new MemoryBackend(4000).startWith(evens(3000))) {
      long[] above = LongStream.range(0, 30).map(n -> 100_000 + n).toArray();
      CompletableFuture<Boolean> startsAtTheEnd = new CompletableFuture<>();
      at(
          backend,
          step,
          () -> {
            RACERS.forEach(backend::put);
            LongStream.of(above).forEach(backend::put);
          });
      backend.onScannedKey = key -> startsAtTheEnd.complete(key > 6000);
      WriteEpoch holdsTheScan = backend.announce(0);
      evens(3300).skip(3000).forEach(backend::put);
      holdsTheScan.end();

      assertThat(backend.settle().segments.stats().segments()).isEqualTo(2);
      assertThat(startsAtTheEnd).isCompletedWithValue(true);
      backend.assertAllFound();
    }
  }

  @Test
  void writesBeyondTheLogOfWholeKeysAreFound() {
    FilterBudget budget = new FilterBudget(Long.MAX_VALUE, new MemoryPool(200_000));
    try (MemoryBackend backend = new MemoryBackend(1000, budget).startWith(evens(KEYS))) {
      AtomicBoolean lost = new AtomicBoolean();
      at(
          backend,
          RebuildStep.SCANNED,
          () -> {
            // One key often enough to use up the log's room for keys, and then the racers.
            LongStream.range(0, 2000).forEach(n -> backend.put(0));
            RACERS.forEach(backend::put);
            backend.onStep =
                step -> lost.compareAndSet(false, !RACERS.stream().allMatch(backend::contains));
          });
      Kind.SPLIT.trigger(backend);
      backend.settle().assertAllFound();
      assertThat(lost).isFalse();
    }
  }
}
