package io.bloomgate.store;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.rocks.RocksInternals;
import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.rocksdb.Env;
import org.rocksdb.Priority;

/** When a running store saves and flushes by itself. Its clock skips the waits. */
class BackgroundSavesTest extends StoreFixture {
  private static final int VALUE_BYTES = 1 << 14;
  private static final int KEYS_PER_MIB = 64;

  private final AtomicLong skipped = new AtomicLong();
  private final Random random = new Random(1);
  private long keys;

  private KeyValueStore<Long, byte[]> open(StoreBuilder builder) {
    TestEnvironment environment =
        new TestEnvironment() {
          @Override
          public long nanoTime() {
            return System.nanoTime() + skipped.get();
          }
        };
    return own(builder.environment(environment).open(Codec.int64(), Codec.bytes()));
  }

  private void write(KeyValueStore<Long, byte[]> store, int mebibytes) {
    byte[] value = new byte[VALUE_BYTES];
    for (int i = 0; i < mebibytes * KEYS_PER_MIB; i++) {
      random.nextBytes(value);
      store.put(keys++, value);
    }
    store.awaitFilters();
  }

  /** Lets the store see that writes have stopped, and then do what it does in a pause. */
  private void pause(KeyValueStore<?, ?> store) {
    store.database.saves().look();
    skipped.addAndGet(SECONDS.toNanos(30));
    assertThat(store.database.saves().look()).isTrue();
  }

  private Path filters() {
    return directory.resolve(FilterFile.NAME);
  }

  private List<Path> tables() throws IOException {
    return DatabaseFiles.list(directory, DatabaseFiles.TABLE);
  }

  @Test
  void busyStoreSavesByItself() {
    var store = open(builder());
    write(store, 33);
    store.flush();
    Eventually.await("a save", () -> Files.exists(filters()));
  }

  @Test
  void pauseFlushesAndSavesOnceAndLeavesACrashNothingToRead() throws IOException {
    var store = open(builder());
    write(store, 5);
    pause(store);
    assertThat(tables()).hasSize(1);
    byte[] saved = Files.readAllBytes(filters());
    pause(store);
    assertThat(filters()).hasBinaryContent(saved);

    var crashed = open(TestStores.builder(TestFiles.copy(directory, root.resolve("crashed"))));
    assertThat(crashed.stats().filteredSegments()).isEqualTo(crashed.stats().segments());
    assertThat(crashed.getAll(List.of(0L, keys - 1))).doesNotContainNull();
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void smallStoreIsNeitherFlushedNorSaved() throws IOException {
    var store = open(builder());
    write(store, 1);
    pause(store);
    assertThat(tables()).isEmpty();
    assertThat(filters()).doesNotExist();
  }

  @Test
  void storeThatIsOnlyReadSavesWhatItHadToScan() throws IOException {
    try (var store = open(builder())) {
      write(store, 5);
    }
    Files.delete(filters());
    var store = open(builder());
    store.awaitFilters();
    pause(store);
    assertThat(filters()).exists();
  }

  @Test
  void storeThatIsNeverWrittenIsNotFlushed() throws IOException {
    var first = open(TestStores.builder(root.resolve("first")));
    write(first, 5);
    first.flush();
    write(first, 5);
    TestFiles.copy(root.resolve("first"), directory);
    var store = open(builder().dbOptions(o -> o.setAvoidFlushDuringRecovery(true)));
    store.awaitFilters();
    pause(store);
    assertThat(tables()).hasSize(1);
  }

  @Test
  void failingSaveIsLoggedAndTriedAgain() throws IOException {
    var store = open(builder());
    Path obstacle = Files.createDirectories(directory.resolve(FilterFile.NAME + ".partial/inside"));
    write(store, 5);
    store.database.saves().look();
    skipped.addAndGet(SECONDS.toNanos(30));
    Eventually.await(
        "the warning", () -> warnings.take().stream().anyMatch(w -> w.contains("Cannot save")));
    Files.delete(obstacle);
    Eventually.await("a save", () -> Files.exists(filters()));
  }

  @Test
  void saveThatWaitsForCompactionsHoldsUpNeitherWritersNorTheClose() throws Exception {
    var store =
        open(
            builder()
                .familyOptions(
                    (name, o) ->
                        o.setLevel0FileNumCompactionTrigger(2).setLevel0SlowdownWritesTrigger(3)));
    Env env = RocksInternals.db(store.family.backend()).getEnv();
    int threads = env.getBackgroundThreads(Priority.LOW);
    env.setBackgroundThreads(0, Priority.LOW);
    try {
      for (int table = 0; table < 2; table++) {
        store.put(0L, new byte[1]);
        store.flush();
      }
      store.put(0L, new byte[1]);
      store.family.segments().invalidate();
      store.awaitFilters();
      CompletableFuture<Thread> saver = new CompletableFuture<>();
      var save =
          CompletableFuture.runAsync(
              () -> {
                saver.complete(Thread.currentThread());
                store.database.saves().saveNow();
              });
      Eventually.await(
          "the flush",
          () -> Arrays.toString(saver.get().getStackTrace()).contains("RocksDB.flush"));
      store.put(1L, new byte[1]);
      assertThat(tables()).hasSize(2);
      store.close();
      assertThat(save.exceptionally(closed -> null)).succeedsWithin(Eventually.LIMIT);
    } finally {
      env.setBackgroundThreads(threads, Priority.LOW);
    }
  }
}
