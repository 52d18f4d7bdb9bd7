package io.bloomgate.store;

import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs in a child with a fixed, touched heap, so that any growth of the process is native. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
class LeakTest extends StoreFixture {
  private static final int WARM_UP = 200;
  private static final int CYCLES = 1000;

  static final class Cycles {
    /** One for all stores, as each environment has a thread of its own. */
    private static final TestEnvironment UPKEEP = new TestEnvironment();

    public static void main(String[] arguments) throws IOException {
      Path directory = Path.of(arguments[0]);
      cycles(directory, WARM_UP);
      long kilobytes = status("RssAnon");
      long threads = status("Threads");
      int files = TestFiles.list(Path.of("/proc/self/fd"), ".*").size();
      cycles(directory, CYCLES);
      assertThat(status("RssAnon") - kilobytes).as("growth in KiB").isLessThan(4 * CYCLES);
      // The upkeep thread and the JVM's own come and go.
      assertThat(status("Threads")).isLessThanOrEqualTo(threads + 4);
      assertThat(TestFiles.list(Path.of("/proc/self/fd"), ".*"))
          .hasSizeLessThanOrEqualTo(files + 2);
    }

    private static void cycles(Path directory, int count) {
      for (int i = 0; i < count; i++) {
        StoreBuilder builder =
            TestStores.builder(directory).environment(UPKEEP).readOnly(i % 2 == 1);
        try (var store = open(builder)) {
          if (i % 20 == 0) {
            fill(store, 0, 1000);
          } else if (i % 20 == 10) {
            store.bulkLoad(entries(0, 1000).iterator());
          }
          store.awaitFilters();
          // Left open, for the store to free.
          assertThat(store.snapshot().scan(key(1), key(900)).next()).isTrue();
          assertThat(store.getAll(keys(0, 10))).doesNotContainNull();
        }
      }
    }

    private static long status(String name) throws IOException {
      String status = Files.readString(Path.of("/proc/self/status"));
      return Long.parseLong(status.replaceAll("(?s).*\\n" + name + ":\\s*(\\d+).*", "$1"));
    }
  }

  @Test
  void aThousandOpensAndClosesLeakNoMemoryFilesOrThreads() throws Exception {
    RocksJvms jvms = new RocksJvms(root.resolve("jvm"));
    // One arena, so that freed memory is reused whichever thread freed it.
    List<String> launcher = List.of("env", "MALLOC_ARENA_MAX=1");
    String output = jvms.startUnder(launcher, Cycles.class, directory).finish();
    assertThat(output).doesNotContain("WARNING");
  }
}
