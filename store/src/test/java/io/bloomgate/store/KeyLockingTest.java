package io.bloomgate.store;

import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whom a slow {@code compute} holds up. */
class KeyLockingTest extends StoreFixture {
  private static final int STRIPES = 128;

  private static long stripe(KeyValueStore<String, String> store, String key) {
    return store.family.segments().hash(key.getBytes(UTF_8)) & (STRIPES - 1);
  }

  private static FutureTask<Boolean> start(Runnable work) {
    FutureTask<Boolean> task = new FutureTask<>(work, true);
    new Thread(task).start();
    return task;
  }

  private static void finish(FutureTask<Boolean> task) throws Exception {
    Eventually.await("a write to end", task::isDone);
    task.get();
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleteRange", "batch"})
  void writeThatWaitsForASlowComputeHoldsUpNoOtherKeys(String kind) throws Exception {
    var store = own(open(directory));
    var other = family(store, "other");
    // On the last stripe, so that the waiting write has come past all the others.
    String slow =
        IntStream.range(0, 100_000)
            .mapToObj(TextStores::key)
            .filter(key -> stripe(store, key) == STRIPES - 1)
            .findFirst()
            .orElseThrow();
    CompletableFuture<Void> entered = new CompletableFuture<>();
    CompletableFuture<String> result = new CompletableFuture<>();
    FutureTask<Boolean> compute =
        start(
            () ->
                store.compute(
                    slow,
                    (key, old) -> {
                      entered.complete(null);
                      return result.join();
                    }));
    Batch<String, String> batch = store.batch().delete(slow);
    IntStream.range(0, 1000).forEach(i -> batch.delete(key(i)));
    FutureTask<Boolean> wide =
        new FutureTask<>(
            kind.equals("batch") ? () -> store.write(batch) : () -> store.deleteRange("k", "l"),
            true);
    try {
      Eventually.await("the compute to begin", entered::isDone);
      Thread waiting = new Thread(wide);
      waiting.start();
      Eventually.await("the write to wait", () -> waiting.getState() == Thread.State.WAITING);

      finish(
          start(
              () -> {
                other.deleteRange("a", "z");
                for (int i = 0; i < 1000; i++) {
                  assertThat(other.putIfAbsent("m" + i, "v")).isTrue();
                  if (stripe(store, "m" + i) != STRIPES - 1) {
                    assertThat(store.putIfAbsent("m" + i, "v")).isTrue();
                  }
                }
              }));
      assertThat(wide).isNotDone();
    } finally {
      result.complete("computed");
    }
    finish(compute);
    finish(wide);
    assertThat(store.get(slow)).isNull();
  }

  @Test
  void interruptedThreadStillWritesABatchAndStaysInterrupted() {
    var store = own(open(directory));
    Thread.currentThread().interrupt();
    try {
      store.write(store.batch().put("a", "1").put("b", "2"));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(store.get("b")).isEqualTo("2");
  }
}
