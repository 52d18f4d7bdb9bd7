package io.bloomgate.store.internal.open;

import static io.bloomgate.store.StoreException.Reason.LOCKED;
import static io.bloomgate.store.TextStores.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.PlainRocksDb;
import io.bloomgate.store.TestFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryLockTest {
  @TempDir Path root;

  @Test
  void holderUnderAnotherSpellingIsNoticedWithoutAListOfOpenFiles() throws Exception {
    Path directory = Files.createDirectories(root.resolve("db"));
    Path link = Files.createSymbolicLink(root.resolve("link"), directory);
    try (PlainRocksDb unused = new PlainRocksDb(link)) {
      assertFails(LOCKED, "already open", () -> DirectoryLock.requireFreeAsLastOpened(directory));
    }
    var before = TestFiles.contents(directory);
    DirectoryLock.requireFreeAsLastOpened(directory);
    assertThat(TestFiles.contents(directory)).isEqualTo(before);
  }
}
