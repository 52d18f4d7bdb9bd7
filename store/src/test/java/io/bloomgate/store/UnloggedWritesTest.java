package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.rocksdb.Env;
import org.rocksdb.SstFileManager;

/** Writes that skip the WAL, and syncing the WAL. {@link ResumingTest} has the crashes. */
class UnloggedWritesTest extends StoreFixture {
  private Path wal() throws IOException {
    return TestFiles.newest(directory, ".*\\.log");
  }

  @Test
  void laterOfSyncedAndUnloggedDecidesAndCloseKeepsAll() throws IOException {
    try (var store = open(builder().syncWrites(true))) {
      fill(store.synced().unlogged(), 0, 10);
      store.unlogged().delete(key(9));
      family(store.unlogged(), "other").put("k", "v");
      assertThat(wal()).isEmptyFile();
      store.unlogged().synced().put(key(9), "v");
      assertThat(wal()).isNotEmptyFile();
    }
    var store = own(open(builder()));
    assertThat(keysOf(store.scan())).isEqualTo(keys(0, 10));
    assertThat(family(store, "other").get("k")).isEqualTo("v");
  }

  @Test
  void batchAcrossFamiliesIsRefused() {
    var store = own(open(builder()));
    Batch<String, String> batch = store.batch().put("k", "v");
    batch.in(family(store, "other")).put("k", "v");
    assertFails(REFUSED, "one column family", () -> store.unlogged().write(batch));
    assertThat(store.get("k")).isNull();
  }

  @Test
  void recycledWalsRefuseThem() {
    var store = own(open(builder().dbOptions(o -> o.setRecycleLogFileNum(2))));
    assertFails(REFUSED, "recycle_log_file_num", () -> store.unlogged().put("k", "v"));
  }

  @Test
  void checkpointHasThem() {
    var store = own(open(builder()));
    fill(store, 0, 200);
    store.flush();
    store.unlogged().deleteRange(key(0), key(100));
    fill(store.unlogged(), 200, 300);
    store.family.segments().invalidate();
    store.awaitFilters();
    store.checkpoint(root.resolve("copy"));
    var copy = own(open(root.resolve("copy")));
    assertThat(keysOf(copy.scan())).isEqualTo(keys(100, 300));
    assertHolds(copy, 100, 300);
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void closeThrowsIfItCannotFlushThem() throws Exception {
    var quota = own(new SstFileManager(Env.getDefault()));
    quota.setMaxAllowedSpaceUsage(1);
    var store = own(open(builder().dbOptions(o -> o.setSstFileManager(quota))));
    fill(store.unlogged(), 0, 100);
    assertFails(StoreException.Reason.NO_SPACE, "unlogged writes", store::close);
    assertThat(own(open(builder())).families()).containsExactly("default");
  }

  @Test
  void lossOfWhatSyncWalMadeDurableIsNoticed() throws IOException {
    var store = own(open(builder()));
    store.put("k", "v");
    store.syncWal();
    Path copy = TestFiles.copy(directory, root.resolve("copy"));
    Files.write(copy.resolve(wal().getFileName()), new byte[0]);
    assertFails(StoreException.Reason.CORRUPTION, "durable", () -> open(copy));
  }
}
