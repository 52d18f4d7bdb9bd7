package io.bloomgate.store;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.testing.Eventually;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races every use of a store with its turnovers. {@code -Dbloomgate.seeds=N} runs longer. */
class ExpiryRaceTest extends StoreFixture {
  private static final int LENGTH = Integer.getInteger("bloomgate.seeds", 1);
  private static final List<String> KEYS = TextStores.keys(0, 20);

  private final SteppedClock clock = new SteppedClock();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> loops = new ArrayList<>();
  private volatile boolean stopped;

  @AfterEach
  void stopThreads() {
    stopped = true;
    threads.shutdown();
  }

  private StoreBuilder expiring(String family) {
    return builder().clock(clock).expireAfterWrite(family, Duration.ofMillis(900));
  }

  private void repeat(Runnable action) {
    loops.add(
        threads.submit(
            () -> {
              while (!stopped) {
                action.run();
                LockSupport.parkNanos(1);
              }
            }));
  }

  private void finish() throws Exception {
    stopped = true;
    for (Future<?> loop : loops) {
      loop.get(1, MINUTES);
    }
    assertThat(warnings.take()).allMatch(warning -> warning.contains("it is stale"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "events"})
  void aKeyThatIsRewrittenInTimeIsNeverAbsent(String name) throws Exception {
    KeyValueStore<String, String> store =
        TextStores.family(own(TextStores.open(expiring(name))), name);
    TextStores.fill(store, 0, KEYS.size());
    repeat(() -> assertThat(KEYS).allMatch(store::contains));
    repeat(() -> assertThat(store.getAll(KEYS)).doesNotContainNull());
    repeat(() -> assertThat(KEYS).noneMatch(key -> store.putIfAbsent(key, "")));
    repeat(() -> assertThat(TextStores.keysOf(store.scan("k", "l"))).isEqualTo(KEYS));
    repeat(
        () -> {
          store.put("deleted", "");
          store.delete("deleted");
          assertThat(store.get("deleted")).isNull();
        });
    repeat(
        () -> {
          try (Snapshot<String, String> snapshot = store.snapshot()) {
            assertThat(TextStores.keysOf(snapshot.scan("k", "l"))).isEqualTo(KEYS);
            assertThat(snapshot.getAll(KEYS)).doesNotContainNull();
          }
        });
    for (int turn = 0; turn < 20 * LENGTH; turn++) {
      clock.step(400);
      store.awaitFilters();
      Batch<String, String> batch =
          turn % 2 == 0 ? store.batch() : store.batch().deleteRange("k", "l");
      KEYS.forEach(key -> batch.put(key, ""));
      store.write(batch);
    }
    finish();
  }

  @Test
  void aKeyThatABatchMovesToTheNewestGenerationIsNeverAbsent() throws Exception {
    KeyValueStore<String, String> store = own(TextStores.open(expiring("default")));
    List<String> keys = TextStores.keys(0, 300 * LENGTH);
    TextStores.fill(store, 0, keys.size());
    clock.step(300);
    store.awaitFilters();
    AtomicInteger next = new AtomicInteger();
    repeat(() -> assertThat(store.contains(keys.get(next.get()))).isTrue());
    repeat(() -> assertThat(store.getAll(List.of(keys.get(next.get())))).doesNotContainNull());
    for (int i = 0; i < keys.size(); i++) {
      next.set(i);
      store.write(store.batch().deleteRange(keys.get(i), keys.get(i) + "0").put(keys.get(i), ""));
    }
    finish();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyOrAReaderBesideTurnoversHasWholeBatches(boolean copies) throws Exception {
    KeyValueStore<String, String> store = own(TextStores.open(expiring("default")));
    KeyValueStore<String, String> plain = TextStores.family(store, "plain");
    Runnable write =
        () -> {
          String time = "" + clock.millis();
          store.write(store.batch().put("time", time).in(plain).put("time", time));
        };
    write.run();
    AtomicInteger turnovers = new AtomicInteger();
    repeat(
        () -> {
          if (turnovers.get() > 0) {
            clock.step(300);
            store.awaitFilters();
            write.run();
            turnovers.decrementAndGet();
          }
        });
    for (int round = 0; round < 4 * LENGTH && !loops.get(0).isDone(); round++) {
      turnovers.set(2);
      Path seen = copies ? root.resolve("copy") : directory;
      if (copies) {
        DatabaseFiles.delete(seen);
        store.checkpoint(seen);
      }
      try (KeyValueStore<String, String> reader =
          TextStores.open(TestStores.builder(seen).clock(new SteppedClock()).readOnly(true))) {
        assertThat(reader.get("time"))
            .isNotNull()
            .isEqualTo(TextStores.family(reader, "plain").get("time"));
      }
    }
    finish();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCloseOrADropEndsTheTurnovers(boolean drops) throws Exception {
    for (int round = 0; round < 4 * LENGTH; round++) {
      KeyValueStore<String, String> store = own(TextStores.open(expiring("events")));
      KeyValueStore<String, String> events = TextStores.family(store, "events");
      long busy = clock.millis() + 300L * (1 + round % 5);
      Future<Throwable> end =
          threads.submit(
              () ->
                  catchThrowable(
                      () -> {
                        while (true) {
                          events.put("key", "");
                          clock.step(300);
                          events.awaitFilters();
                        }
                      }));
      Eventually.await("some turnovers", () -> clock.millis() >= busy || end.isDone());
      if (drops) {
        store.dropFamily("events");
        assertThat(PlainExpiry.columnFamilies(directory)).containsExactly("default");
        assertThat(TextStores.family(store, "events").get("key")).isNull();
      }
      store.close();
      assertThat(end.get(1, MINUTES))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageMatching(".*(closed|dropped).*");
    }
    assertThat(warnings.take()).isEmpty();
  }
}
