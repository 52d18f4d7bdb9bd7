package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.LOCKED;
import static io.bloomgate.store.StoreException.Reason.OTHER;
import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.Codec;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

/** Use after close often appears to work in RocksDB, so these tests ask for our own exception. */
class ClosingTest extends StoreFixture {
  private KeyValueStore<String, String> openFilled() {
    var store =
        own(open(builder().segmentKeys(200).mergeOperator(own(new StringAppendOperator()))));
    fill(store, 0, 1000);
    store.awaitFilters();
    return store;
  }

  private static List<Runnable> reads(StoreReader<String, String> reader) {
    return List.of(
        () -> reader.get(key(1)),
        () -> reader.get("absent"),
        () -> reader.contains(key(1)),
        () -> reader.contains("absent"),
        () -> reader.getAll(List.of("absent")),
        () -> reader.getAll(keys(0, 50)),
        () -> reader.get(key(1), ByteBuffer.allocate(9)),
        () -> reader.get("absent", ByteBuffer.allocate(9)),
        () -> reader.containsPrefix("absent"),
        () -> reader.floor(key(1)),
        () -> keysOf(reader.scan(key(1), key(9)).descending().seek(key(5))),
        () -> keysOf(reader.scan()),
        () -> keysOf(reader.scan(key(1), key(9))),
        () -> keysOf(reader.scanPrefix(key(1))));
  }

  private static List<Runnable> uses(Cursor<String, String> cursor) {
    return List.of(
        cursor::next,
        cursor::key,
        cursor::value,
        cursor::descending,
        cursor::stream,
        () -> cursor.seek("k"),
        () -> cursor.key(ByteBuffer.allocate(9)),
        () -> cursor.value(ByteBuffer.allocateDirect(9)));
  }

  private List<Runnable> writes(KeyValueStore<String, String> store) throws RocksDBException {
    Path file =
        PlainRocksDb.sstFile(root.resolve("file.sst"), sst -> sst.put(new byte[1], new byte[1]));
    AtomicInteger names = new AtomicInteger();
    return List.of(
        () -> store.put("w", "v"),
        () -> store.synced().put("w", "v"),
        () -> store.putIfAbsent(key(1), "v"),
        () -> store.merge("w", "v"),
        () -> store.delete("w"),
        () -> store.compute("w", (k, v) -> "v"),
        () -> store.deleteRange("w", "x"),
        () -> store.write(store.batch().put("w", "v").deleteRange("w", null)),
        () -> store.write(store.batch().put("w", "v")),
        () -> store.bulkLoad(entries(0, 5).iterator()),
        () -> store.ingest(List.of(file)),
        () -> store.asMap().remove("w"),
        () -> family(store, "family " + names.incrementAndGet()),
        () ->
            store.checkpoint(
                root.resolve(directory.getFileName() + " checkpoint " + names.incrementAndGet())),
        store::flush,
        store::compact);
  }

  private List<Runnable> calls(KeyValueStore<String, String> store) throws RocksDBException {
    List<Runnable> calls = new ArrayList<>(reads(store));
    calls.addAll(writes(store));
    calls.add(store::families);
    calls.add(() -> store.family("default", Codec.bytes(), Codec.bytes()));
    calls.add(() -> assertThat(store.asMap().isEmpty()).isFalse());
    calls.add(
        () -> {
          try (var snapshot = store.snapshot()) {
            reads(snapshot).forEach(Runnable::run);
          }
        });
    return calls;
  }

  private static void assertAllSayClosed(List<Runnable> calls) {
    for (int i = 0; i < calls.size(); i++) {
      assertThat(catchThrowable(calls.get(i)::run))
          .as("call %d", i)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("closed");
    }
  }

  @Test
  void everyCallAfterCloseSaysSo() throws Exception {
    var store = openFilled();
    var view = family(store, "default");
    var snapshot = store.snapshot();
    var cursor = snapshot.scan();
    cursor.next();
    // Reading twice more puts the keys in the cache.
    Stream.of(1, 2, 3).forEach(round -> reads(store).forEach(Runnable::run));
    store.close();

    assertAllSayClosed(calls(store));
    assertAllSayClosed(calls(view));
    assertAllSayClosed(reads(snapshot));
    assertAllSayClosed(reads(snapshot.of(view)));
    assertAllSayClosed(uses(cursor));
    assertAllSayClosed(List.of(store::awaitFilters, () -> store.awaitFilters(Duration.ZERO)));
    assertThat(store.stats().lookups()).isPositive();
    cursor.close();
    snapshot.close();
  }

  @Test
  void closedSnapshotAndCursorSaySoWhileTheStoreGoesOn() {
    var store = openFilled();
    var snapshot = store.snapshot();
    var outliving = snapshot.scan();
    var cursor = store.scan();
    for (int i = 0; i < 2; i++) {
      snapshot.close();
      cursor.close();
    }
    assertAllSayClosed(reads(snapshot));
    assertAllSayClosed(uses(cursor));
    store.deleteRange("a", "z");
    store.compact();
    assertThat(keysOf(outliving)).isEqualTo(keys(0, 1000));
  }

  @Test
  void closingAViewOrClosingAgainDoesNothing() {
    var first = openFilled();
    first.synced().close();
    family(first, "other").close();
    assertHolds(first, 0, 1000);
    first.close();
    var second = own(open(directory));
    first.close();
    assertFails(LOCKED, "already open", () -> open(directory));
    assertHolds(second, 0, 1000);
  }

  @Test
  void readOnlyStoreRefusesEveryWrite() throws Exception {
    openFilled().close();
    Map<Path, String> before = TestFiles.contents(directory);
    try (var store = open(builder().readOnly(true))) {
      writes(store).forEach(write -> assertFails(REFUSED, "read-only", write::run));
      reads(store.snapshot()).forEach(Runnable::run);
    }
    assertThat(TestFiles.contents(directory)).isEqualTo(before);
  }

  @Test
  void closeDuringAnyCallEndsItCleanlyAndLosesNoWrite() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    own(threads::shutdown);
    for (int round = 0; round < 4; round++) {
      directory = root.resolve("db" + round);
      var store = openFilled();
      AtomicInteger written = new AtomicInteger(1000);
      List<Runnable> calls = calls(store);
      calls.add(store::awaitFilters);
      calls.add(
          () -> {
            store.put(key(written.get()), value(written.get()));
            written.incrementAndGet();
          });
      CountDownLatch running = new CountDownLatch(calls.size());
      List<Future<Throwable>> ends = new ArrayList<>();
      for (Runnable call : calls) {
        ends.add(threads.submit(() -> catchThrowable(() -> repeat(call, running))));
      }
      running.await();
      Future<?> rival = threads.submit(store::close);
      store.close();
      rival.get();
      for (Future<Throwable> end : ends) {
        assertThat(end.get())
            .isInstanceOf(IllegalStateException.class)
            .hasMessageContaining("closed");
      }
      assertHolds(own(open(directory)), 0, written.get());
      assertThat(warnings.take()).isEmpty();
    }
  }

  private static void repeat(Runnable call, CountDownLatch running) {
    running.countDown();
    while (true) {
      call.run();
      // Thirty spinning threads would starve the one that closes.
      LockSupport.parkNanos(200_000);
    }
  }

  @Test
  void closeEndsAWaitForFilters() throws Exception {
    CompletableFuture<Void> held = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    var store =
        open(
            builder()
                .environment(
                    new TestEnvironment(
                        step -> {
                          held.complete(null);
                          released.join();
                        })));
    try {
      held.get();
      assertThat(store.awaitFilters(Duration.ZERO)).isFalse();
      FutureTask<?> waiter = new FutureTask<>(store::awaitFilters, null);
      Thread thread = DaemonThreads.daemon("waiter", waiter);
      thread.start();
      Eventually.await("the wait to begin", () -> thread.getState().name().endsWith("WAITING"));
      store.close();
      assertThatThrownBy(waiter::get).hasCauseInstanceOf(IllegalStateException.class);
    } finally {
      released.complete(null);
    }
  }

  @Test
  void closeStopsABulkLoadAndNothingOfItStays() throws Exception {
    var store = openFilled();
    AtomicInteger taken = new AtomicInteger();
    Iterator<Map.Entry<String, String>> entries =
        entries(1000, 2000).stream()
            .peek(
                entry -> {
                  if (taken.incrementAndGet() == 10) {
                    store.close();
                  }
                })
            .iterator();
    assertAllSayClosed(List.of(() -> store.bulkLoad(entries)));
    assertThat(taken).hasValueLessThan(20);
    assertThat(TestFiles.list(directory, "BLOOMGATE-LOAD.*")).isEmpty();
    assertThat(keysOf(own(open(directory)).scan())).isEqualTo(keys(0, 1000));
  }

  @Test
  void closeInsideComputeDoesNotDeadlock() {
    var store = openFilled();
    assertAllSayClosed(
        List.of(
            () ->
                store.compute(
                    key(1),
                    (key, old) -> {
                      store.close();
                      return "new";
                    })));
    assertHolds(own(open(directory)), 0, 1000);
  }

  @Test
  void interruptedThreadCanDoAllButWaitAndStaysInterrupted() throws Exception {
    openFilled().close();
    Thread.currentThread().interrupt();
    try {
      try (var store = open(directory)) {
        calls(store).forEach(Runnable::run);
        assertFails(OTHER, "Interrupted", store::awaitFilters);
      }
      try (var store = open(directory)) {
        assertFilters(store, 0, 1000);
      }
      assertThat(Thread.currentThread().isInterrupted()).isTrue();
    } finally {
      Thread.interrupted();
    }
    assertThat(warnings.take()).isEmpty();
  }
}
