package io.bloomgate.store;

import static io.bloomgate.store.TextStores.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;

/** A place for one database, the library's warnings, and things to close after the test. */
abstract class StoreFixture {
  @RegisterExtension final LoggedWarnings warnings = new LoggedWarnings();
  @TempDir Path root;
  Path directory;

  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  @BeforeEach
  final void chooseDirectory() {
    RocksDB.loadLibrary();
    directory = root.resolve("db");
  }

  @AfterEach
  final void closeOwned() throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  final <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  final StoreBuilder builder() {
    return TestStores.builder(directory);
  }

  final void assertRefusedUnchanged(StoreBuilder builder, String words) throws IOException {
    assertRefusedUnchanged(builder, StoreException.Reason.REFUSED, words);
  }

  /** Checks that opening fails, and changes no byte anywhere under {@link #root}. */
  final void assertRefusedUnchanged(
      StoreBuilder builder, StoreException.Reason reason, String words) throws IOException {
    Map<Path, String> before = TestFiles.contents(root);
    assertFails(reason, words, () -> builder.open().close());
    assertThat(TestFiles.contents(root)).isEqualTo(before);
  }
}
