package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.store.KeyValueStore;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Many stores, or many column families of one, with the default settings and under load in a small
 * heap. Compares the memory and the disk that they take with what their data and the documented
 * bounds explain.
 *
 * <p>The stores run in another JVM, whose heap is fixed and touched at the start. After a warm-up
 * it notes its resident set, and all that this grows by counts as native memory, even what the
 * JVM's own compiler takes. This JVM watches the peaks of that and of the disk from outside.
 */
public final class ManyStores {
  private static final long HEAP_BYTES = 256L << 20;

  // The default bounds, as the manual gives them.
  private static final long HEAP_BOUND = HEAP_BYTES / 2;
  private static final long BLOCK_CACHE_BOUND = 128L << 20;
  private static final long MEMTABLE_BOUND = 256L << 20;
  private static final long WAL_BOUND = 256L << 20;

  /** RocksDB's own filters, which it keeps in memory beside its caches. */
  private static final double NATIVE_BYTES_A_KEY = 1.25;

  private static final int THREADS = 4;

  /** How many keys a thread writes to one store before it turns to its next. */
  private static final int TURN_KEYS = 100;

  private static final String RESULT = "result ";

  /** How the parts of the data are kept apart. */
  public enum Layout {
    STORES,
    FAMILIES;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private ManyStores() {}

  /** Runs one layout, and adds its row to the table. */
  public static void measure(
      Harness harness, Dataset data, Layout layout, int parts, TextTable table) throws Exception {
    if (!Files.exists(Path.of("/proc/self/status"))) {
      throw new BenchException("this preset needs Linux, to read the resident set from /proc");
    }
    // The values compress by half.
    long dataBytes = (long) data.size() * (data.entryBytes() - data.valueBytes() / 2);
    harness.workspace().requireSpace(2 * (dataBytes + WAL_BOUND));
    Path directory = harness.workspace().newDirectory("many");
    Path stores = Files.createDirectory(directory.resolve("stores"));
    Path output = directory.resolve("output");
    Process child = start(data, layout, parts, stores, output);
    long resident = 0;
    long disk = 0;
    try {
      do {
        resident = Math.max(resident, residentBytes(child.pid()));
        disk = Math.max(disk, allocatedBytes(stores));
      } while (!child.waitFor(200, TimeUnit.MILLISECONDS));
    } finally {
      child.destroyForcibly().onExit().join();
    }
    long[] result = resultOf(child, Files.readAllLines(output), harness);
    long nativeBytes = Math.max(resident, result[1]) - result[0];
    long nativeBound =
        BLOCK_CACHE_BOUND + MEMTABLE_BOUND + (long) (NATIVE_BYTES_A_KEY * data.size());
    table.row().label("layout", parts + " " + layout);
    table.bytes("live\nheap", result[2]).ratio("of its\nbound", (double) result[2] / HEAP_BOUND);
    compare(table, "peak\nnative", nativeBytes, nativeBound);
    compare(table, "peak\ndisk", disk, dataBytes + WAL_BOUND);
    table.percent("absent keys\nskipped", (double) result[3] / Math.max(1, result[4]));
    Workspace.deleteTree(directory);
  }

  private static void compare(TextTable table, String heading, long bytes, long explained) {
    table.bytes(heading, bytes).bytes("explained", explained);
    table.ratio("ratio", (double) bytes / explained);
  }

  private static Process start(Dataset data, Layout layout, int parts, Path stores, Path output)
      throws IOException {
    List<Object> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+AlwaysPreTouch",
            "-XX:+ExitOnOutOfMemoryError",
            "-Xms" + HEAP_BYTES,
            "-Xmx" + HEAP_BYTES,
            "-Djava.io.tmpdir=" + stores.getParent(),
            "-cp",
            System.getProperty("java.class.path"),
            ManyStores.class.getName(),
            stores,
            layout.name(),
            parts,
            ((KeyShape) data.shape()).name(),
            data.size(),
            data.valueBytes(),
            data.seed());
    return new ProcessBuilder(command.stream().map(Object::toString).toList())
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
  }

  /** Returns the numbers that {@link #run} printed, and shows whatever else the JVM did. */
  private static long[] resultOf(Process child, List<String> lines, Harness harness) {
    lines.stream().filter(line -> !line.startsWith(RESULT)).forEach(harness.progress()::note);
    if (child.exitValue() != 0) {
      throw new BenchException("the JVM of the stores ended with exit code %d", child.exitValue());
    }
    String result =
        lines.stream().filter(line -> line.startsWith(RESULT)).findFirst().orElseThrow();
    return Arrays.stream(result.split(" ", -1)).skip(1).mapToLong(Long::parseLong).toArray();
  }

  /** Returns the resident memory that no file backs, or 0 for a process that has ended. */
  private static long residentBytes(long pid) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(pid), "status")).stream()
          .filter(line -> line.startsWith("RssAnon:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }

  /** Java tells only the length of a file, which leaves out what is preallocated. */
  private static long allocatedBytes(Path directory) throws IOException {
    // It complains of files that are deleted while it runs, and still prints the sum.
    Process du =
        new ProcessBuilder("du", "-sk", directory.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (var output = du.inputReader()) {
      return output.lines().mapToLong(line -> Long.parseLong(line.split("\\s", 2)[0]) << 10).sum();
    }
  }

  /** The other JVM. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to read it.
  public static void main(String[] args) throws Exception {
    Runnable halt = () -> Runtime.getRuntime().halt(1);
    ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(halt));
    Path stores = Path.of(args[0]);
    Dataset data =
        new Dataset(
            KeyShape.valueOf(args[3]),
            Integer.parseInt(args[4]),
            Integer.parseInt(args[5]),
            Long.parseLong(args[6]));
    try (var warmUp = KeyValueStore.open(stores.resolve("warm-up"))) {
      new MixedLoad(warmUp, data, 0, 1).advance(TURN_KEYS);
    }
    Workspace.deleteTree(stores.resolve("warm-up"));
    run(stores, Layout.valueOf(args[1]), Integer.parseInt(args[2]), data);
  }

  /**
   * Prints the resident bytes before and after the load, the live heap after it, the lookups that
   * were skipped, and all lookups of absent keys.
   */
  private static void run(Path directory, Layout layout, int parts, Dataset data) throws Exception {
    long pid = ProcessHandle.current().pid();
    long before = residentBytes(pid);
    List<KeyValueStore<byte[], byte[]>> stores = new ArrayList<>();
    try (Parallel threads = new Parallel(THREADS)) {
      for (int i = 0; i < parts; i++) {
        stores.add(
            i == 0 || layout == Layout.STORES
                ? KeyValueStore.open(directory.resolve("store-" + i))
                : stores.get(0).createFamily("family-" + i, Codec.bytes(), Codec.bytes()));
      }
      threads.run(IntStream.range(0, THREADS).mapToObj(i -> share(stores, data, i)).toList());
      long after = residentBytes(pid);
      System.gc();
      long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      long skipped = 0;
      long absent = 0;
      for (KeyValueStore<byte[], byte[]> store : stores) {
        GateStats stats = store.stats();
        skipped += stats.skipped();
        absent += stats.skipped() + stats.falsePositives() + stats.passedThrough();
      }
      System.out.println(RESULT + before + " " + after + " " + heap + " " + skipped + " " + absent);
    } finally {
      stores.forEach(KeyValueStore::close);
    }
  }

  /** Returns the work of one thread, which takes its stores in turn. */
  private static Callable<Boolean> share(
      List<KeyValueStore<byte[], byte[]>> stores, Dataset data, int thread) {
    List<MixedLoad> loads =
        IntStream.iterate(thread, i -> i < stores.size(), i -> i + THREADS)
            .mapToObj(i -> new MixedLoad(stores.get(i), data, i, stores.size()))
            .toList();
    return () -> {
      while (!loads.stream().allMatch(MixedLoad::isDone)) {
        loads.forEach(load -> load.advance(TURN_KEYS));
      }
      loads.forEach(MixedLoad::checkAll);
      return true;
    };
  }
}
