package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.IO;
import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.internal.base.DatabaseFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CheckpointTest extends StoreFixture {
  private static final int WINDOW = 1000;

  @Test
  void checkpointsTakenUnderWritesAndRebuildsOpenFullyFiltered() throws Exception {
    var store = own(open(builder().segmentKeys(200)));
    fill(store, 0, WINDOW);
    store.awaitFilters();
    AtomicInteger oldest = new AtomicInteger();
    AtomicBoolean stop = new AtomicBoolean();
    Future<?> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; !stop.get(); oldest.set(++i)) {
                store.write(store.batch().delete(key(i)).put(key(i + WINDOW), value(i + WINDOW)));
              }
            });
    try {
      for (int round = 0; round < 20; round++) {
        int acknowledged = oldest.get();
        Path target = root.resolve("checkpoints").resolve("number " + round);
        store.checkpoint(target);
        try (var checkpoint = open(TestStores.builder(target).segmentKeys(200))) {
          int first = Integer.parseInt(checkpoint.asMap().values().iterator().next().substring(1));
          assertThat(first).isGreaterThanOrEqualTo(acknowledged);
          assertHolds(checkpoint, first, first + WINDOW);
          assertThat(warnings.take()).isEmpty();
          assertThat(checkpoint.stats().passedThrough()).isZero();
        }
      }
    } finally {
      stop.set(true);
      writer.get();
    }
    assertThat(TestFiles.list(root.resolve("checkpoints"), ".*")).hasSize(20);
  }

  @Test
  void checkpointHasEveryFamilyAndPlainRocksDbOpensIt() throws Exception {
    Path target = root.resolve("checkpoint");
    try (var store = open(directory)) {
      store.put("k", "v");
      fill(family(store, "other"), 0, 100);
      family(store, "other").awaitFilters();
      store.checkpoint(target);
    }
    DatabaseFiles.delete(directory);
    try (var checkpoint = open(TestStores.builder(target).readOnly(true))) {
      assertFilters(family(checkpoint, "other"), 0, 100);
      assertHolds(family(checkpoint, "other"), 0, 100);
    }
    assertThat(own(new PlainRocksDb(target, db -> {}, o -> {}, "other")).get("k")).isEqualTo("v");
  }

  @Test
  void targetThatExistsIsRefusedAndItsNeighboursAreLeftAlone() throws Exception {
    var store = own(open(directory));
    Path taken = Files.writeString(root.resolve("taken"), "mine");
    assertFails(REFUSED, "exists", () -> store.checkpoint(taken));
    assertFails(IO, "taken", () -> store.checkpoint(taken.resolve("below")));
    // RocksDB would use, and first empty, a directory of this name.
    Path neighbour =
        Files.writeString(Files.createDirectory(root.resolve("new.tmp")).resolve("file"), "mine");
    store.checkpoint(root.resolve("new"));
    assertThat(taken).hasContent("mine");
    assertThat(neighbour).hasContent("mine");
  }
}
