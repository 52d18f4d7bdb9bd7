package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.CORRUPTION;
import static io.bloomgate.store.StoreException.Reason.IO;
import static io.bloomgate.store.StoreException.Reason.LOCKED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomgate.Codec;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** Paths that cannot be opened, and directories that somebody has open already. */
class OpeningTest extends StoreFixture {
  /** Prints why it cannot open a store. */
  static final class SecondProcess {
    public static void main(String[] arguments) {
      try {
        KeyValueStore.open(Path.of(arguments[0])).close();
      } catch (StoreException e) {
        System.out.println(e.reason() + ": " + e.getMessage());
      }
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "links need a privilege")
  void directoryThatIsOpenIsRefusedHoweverItIsSpelled() throws Exception {
    var store = own(open(directory));
    Path link = Files.createSymbolicLink(root.resolve("link"), directory);
    for (Path spelling : List.of(directory, link, directory.resolve("../db"))) {
      assertFails(LOCKED, "already open", () -> open(spelling));
    }
    store.put("k", "v");
    store.close();
    assertThat(own(open(link)).get("k")).isEqualTo("v");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs /proc to see this process's files")
  void directoryThatPlainRocksDbHasOpenInThisProcessIsRefused() throws Exception {
    own(
        new PlainRocksDb(
            Files.createSymbolicLink(root.resolve("link"), Files.createDirectory(directory))));
    assertFails(LOCKED, "already open", () -> open(directory).close());
  }

  @Test
  void anotherProcessIsRefusedEvenAfterThisOneWasToo() throws Exception {
    var store = own(open(directory));
    assertFails(LOCKED, "already open", () -> open(directory));
    open(builder().readOnly(true)).close();
    List<Path> files = TestFiles.list(directory, ".*");
    RocksJvms jvms = new RocksJvms(root.resolve("jvm"));
    assertThat(jvms.start(SecondProcess.class, directory).finish())
        .contains("LOCKED", "already open");
    store.put("k", "v");
    assumeTrue(OS.LINUX.isCurrentOs(), "elsewhere RocksDB rolls the LOG before it sees the lock");
    assertThat(TestFiles.list(directory, ".*")).isEqualTo(files);
  }

  @Test
  void fileIsRefused() throws Exception {
    Files.writeString(directory, "mine");
    assertRefusedUnchanged(builder(), "it is a file");
    assertRefusedUnchanged(TestStores.builder(directory.resolve("below")), IO, "below");
  }

  @Test
  void readOnlyCreatesNothing() throws Exception {
    assertRefusedUnchanged(builder().readOnly(true), "no database");
  }

  @Test
  void dataFilesWithoutCurrentAreNotReplacedByANewDatabase() throws Exception {
    try (var store = open(directory)) {
      store.put("k", "v");
    }
    Files.delete(directory.resolve("CURRENT"));
    assertRefusedUnchanged(builder(), "no CURRENT file");
  }

  @Test
  void corruptManifestIsReportedAndNoDataFileIsDeleted() throws Exception {
    try (var store = open(directory)) {
      family(store, "other").put("k", "v");
    }
    Path manifest = TestFiles.newest(directory, "MANIFEST.*");
    TestFiles.flipByte(manifest, 60);
    assertFails(CORRUPTION, "corrupt", () -> open(directory));
    TestFiles.flipByte(manifest, 60);
    assertThat(family(own(open(directory)), "other").get("k")).isEqualTo("v");
  }

  @Test
  void tuningThatThrowsLeavesTheDirectoryFree() {
    StoreBuilder broken =
        builder()
            .familyOptions(
                (name, options) -> {
                  throw new ArithmeticException();
                });
    assertThatExceptionOfType(ArithmeticException.class).isThrownBy(broken::open);
    assertThat(own(open(directory)).get("k")).isNull();
  }

  @Test
  void missingParentsAreCreatedAndOtherFilesAreKept() throws Exception {
    Path deep = root.resolve("a b").resolve("c;d=#");
    open(deep).close();
    Path notes = Files.writeString(deep.resolve("notes.txt"), "mine");
    open(deep).close();
    assertThat(notes).hasContent("mine");
  }

  @Test
  void settingsOutOfRangeAreRejectedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().cacheBytes(-1))
        .withMessageContaining("cacheBytes");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().blockCacheBytes(-1))
        .withMessageContaining("blockCacheBytes");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().segmentKeys(0))
        .withMessageContaining("segmentKeys");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().filterBudgetBytes(-1))
        .withMessageContaining("filterBudgetBytes");
  }

  @Test
  void extremeSettingsWork() {
    for (long bytes : new long[] {0, 1, Long.MAX_VALUE}) {
      try (var store =
          open(
              builder()
                  .cacheBytes(bytes)
                  .blockCacheBytes(bytes)
                  .filterBudgetBytes(bytes)
                  .segmentKeys(bytes == 1 ? 1 : 1L << 32))) {
        fill(store, 0, 100);
        store.flush();
        store.awaitFilters();
        assertHolds(store, 0, 100);
      }
    }
  }

  @Test
  void heldLockOnWindowsIsNamed() {
    String message = "Failed to create lock file: db/LOCK: The process cannot access the file";
    var cause =
        new RocksDBException(
            message, new Status(Status.Code.IOError, Status.SubCode.None, message));
    assertThat(StoreErrors.of("open", cause).reason()).isEqualTo(LOCKED);
  }

  @Test
  void openThatFailsHalfwayLeavesNoUpkeepBehind() throws Exception {
    try (var store = open(builder())) {
      store.createFamily("second", Codec.utf8(), Codec.utf8());
    }
    Files.delete(directory.resolve("BLOOMGATE-FILTERS"));
    List<RebuildStep> steps = new CopyOnWriteArrayList<>();
    TestEnvironment failsTheSecondFamily =
        new TestEnvironment(steps::add) {
          private int families;

          @Override
          public long newSeed() {
            if (++families == 2) {
              throw new OutOfMemoryError("injected");
            }
            return super.newSeed();
          }
        };
    CompletableFuture<Void> failed = new CompletableFuture<>();
    failsTheSecondFamily.executor().execute(failed::join);
    assertThatThrownBy(() -> open(builder().environment(failsTheSecondFamily)))
        .hasMessage("injected");
    failed.complete(null);
    // The executor has one thread, so the first family's task has run by the end of this one.
    failsTheSecondFamily.executor().submit(() -> {}).get();
    assertThat(steps).isEmpty();
  }

  @Test
  void withoutCreateIfMissingOnlyAnExistingStoreOpens() throws IOException {
    assertRefusedUnchanged(builder().createIfMissing(false), "there is no database");
    Files.createDirectory(directory);
    assertRefusedUnchanged(builder().createIfMissing(false), "there is no database");
    builder().open().close();
    assertThat(own(builder().createIfMissing(false).open()).families()).containsExactly("default");
  }
}
