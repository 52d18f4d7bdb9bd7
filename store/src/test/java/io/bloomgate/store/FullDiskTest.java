package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.IO;
import static io.bloomgate.store.StoreException.Reason.NO_SPACE;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomgate.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.rocksdb.Env;
import org.rocksdb.SstFileManager;

/** Real failures to write: a full file system, a limit on file size, and RocksDB's own quota. */
class FullDiskTest extends StoreFixture {
  /** Writes until that fails, and returns the number of writes that succeeded. */
  private static int writeUntil(StoreException.Reason reason, KeyValueStore<String, String> store) {
    store.awaitFilters();
    for (int i = 0; ; i++) {
      try {
        store.put(key(i), value(i));
      } catch (StoreException e) {
        assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason);
        assertHolds(store, 0, i);
        return i;
      }
    }
  }

  private static void assertRecovers(Path directory, int acknowledged) {
    try (var store = open(directory)) {
      assertHolds(store, 0, acknowledged);
      store.put("after", "v");
      store.awaitFilters();
      // The write that failed may be there or not, but lookups and scans must agree.
      assertThat(keysOf(store.scan())).allMatch(store::contains);
    }
  }

  /** Runs on a small file system of its own. */
  static final class OnSmallDisk {
    public static void main(String[] arguments) throws IOException {
      Path disk = Path.of(arguments[0]);
      Path directory = disk.resolve("db");
      var store = open(directory);
      Path ballast = fillUp(disk, 64 << 10);
      int acknowledged = writeUntil(NO_SPACE, store);
      // Each attempt adds to RocksDB's info log. Only once that has filled its last page on the
      // disk does closing it fail.
      for (int i = 0; i < 100; i++) {
        assertFails(NO_SPACE, "space", store::flush);
      }
      assertFails(NO_SPACE, "space", () -> store.bulkLoad(entries(0, 10).iterator()));
      assertFails(IO, "Cannot close", store::close);
      assertFails(NO_SPACE, "space", () -> open(directory));
      try (var reader = open(TestStores.builder(directory).readOnly(true))) {
        assertHolds(reader, 0, acknowledged);
      }
      Files.delete(ballast);
      assertRecovers(directory, acknowledged);

      try (var again = open(directory)) {
        again.bulkLoad(entries(acknowledged, 50_000).iterator());
        again.awaitFilters();
        fillUp(disk, 16 << 10);
        assertFails(NO_SPACE, "space", () -> again.checkpoint(disk.resolve("checkpoint")));
      }
      assertThat(TestFiles.list(disk, ".*")).containsExactlyInAnyOrder(directory, ballast);
      assertThat(TestFiles.list(directory, ".*partial")).isEmpty();
      Files.delete(ballast);
      assertRecovers(directory, 50_000);
    }

    private static Path fillUp(Path disk, long spare) throws IOException {
      Path ballast = disk.resolve("ballast");
      return Files.write(
          ballast, new byte[(int) (Files.getFileStore(disk).getUsableSpace() - spare)]);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void fullFileSystemFailsWritesAndSavesButLosesNothing() throws Exception {
    List<String> mount =
        List.of(
            "sh",
            "-c",
            "exec unshare -rm sh -c 'mount -t tmpfs -o size=4m tmpfs \"$0\" && exec \"$@\"' \"$0\" \"$@\"",
            Files.createDirectory(directory).toString());
    assumeTrue(
        new ChildJvm(new ProcessBuilder(mount)).exitCode() == 0,
        "this user may not mount a private tmpfs");
    RocksJvms jvms = new RocksJvms(root.resolve("jvm"));
    assertThat(jvms.startUnder(mount, OnSmallDisk.class, directory).finish())
        .contains("Cannot save the filters");
  }

  /** Prints the number of writes that succeeded. */
  static final class WithSmallFiles {
    public static void main(String[] arguments) {
      var store = open(Path.of(arguments[0]));
      System.out.println("acknowledged " + writeUntil(IO, store));
      assertFails(IO, "Cannot close", store::close);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void walThatIsCutShortInAWriteLosesNoAcknowledgedOne() throws Exception {
    RocksJvms jvms = new RocksJvms(root.resolve("jvm"));
    List<String> limited = List.of("sh", "-c", "ulimit -f 400 && exec \"$@\"", "sh");
    String output = jvms.startUnder(limited, WithSmallFiles.class, directory).finish();
    int acknowledged = Integer.parseInt(output.replaceAll("(?s).*acknowledged (\\d+).*", "$1"));
    assertThat(acknowledged).isGreaterThan(1000);
    assertRecovers(directory, acknowledged);
  }

  @Test
  void exhaustedQuotaIsReportedAsNoSpace() throws Exception {
    var quota = own(new SstFileManager(Env.getDefault()));
    quota.setMaxAllowedSpaceUsage(1);
    var store = open(builder().dbOptions(o -> o.setSstFileManager(quota)));
    try {
      fill(store, 0, 100);
      assertFails(NO_SPACE, "space", store::flush);
      assertFails(NO_SPACE, "space", () -> store.put("k", "v"));
      assertHolds(store, 0, 100);
    } finally {
      store.close();
    }
    assertRecovers(directory, 100);
  }
}
