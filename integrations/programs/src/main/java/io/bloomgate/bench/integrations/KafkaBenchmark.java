package io.bloomgate.bench.integrations;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.kafka.support.Metrics;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares Kafka's RocksDB store with the same store behind a gate. Except in the join there is no
 * changelog and no broker, whose cost would hide the gate's.
 *
 * @param windows whether the stores are window stores
 * @param keys how many of the numbered keys are written
 */
public record KafkaBenchmark(KafkaTuning tuning, boolean windows, int keys)
    implements Serializable {
  static final String KAFKA = "Kafka's store";
  static final String VALUE = "v".repeat(100);
  private static final String GATED = "gated";

  /** A gate builds no filters until its first lookup, so writes are timed before it and after. */
  private static final String UNREAD = "gated, before any lookup";

  private static final String READ = "gated, filters in use";

  /** Kafka's default size of a batch to restore. */
  private static final int BATCH = 1000;

  /**
   * The time over which a window store's keys come: four time segments and a half. Lookups then
   * cover three, as they do at nearly all times.
   */
  private static final long LOAD_MILLIS = KafkaStore.RETENTION.toMillis() * 9 / 4;

  public static void main(String[] args) throws Exception {
    if (!String.join(" ", args)
        .matches(
            "(window-)?(processor|restore|join) (default|tuned)( [1-9]\\d{3,8}( [1-9]\\d?)?)?")) {
      System.err.println(
          "Usage: KafkaBenchmark [window-]processor|restore|join default|tuned [KEYS, at least 1000 [ROUNDS]]");
      System.exit(2);
    }
    boolean windows = args[0].startsWith("window-");
    int keys = args.length > 2 ? Integer.parseInt(args[2]) : windows ? 2_000_000 : 5_000_000;
    int rounds = args.length > 3 ? Integer.parseInt(args[3]) : 2;
    KafkaBenchmark benchmark =
        new KafkaBenchmark(KafkaTuning.valueOf(args[1].toUpperCase(Locale.ROOT)), windows, keys);
    try (Harness harness = Harness.standard()) {
      harness.println("%s, %s RocksDB, %s keys".formatted(args[0], args[1], Units.count(keys)));
      if (args[0].endsWith("join")) {
        print(harness, "join, 90% misses", KafkaJoin.measure(harness, benchmark, rounds));
      } else {
        benchmark.measureStores(harness, args[0].endsWith("restore"), rounds);
      }
    }
  }

  private void measureStores(Harness harness, boolean restore, int rounds) throws Exception {
    Comparison loads = harness.compare("loads", Schedule.whole(rounds, keys));
    for (String side : List.of(KAFKA, UNREAD, READ)) {
      loads.add(
          side, scratch -> Work.eachTurn(() -> load(side, restore, scratch.resolve("state"))));
    }
    Timings loaded = loads.run();
    print(harness, restore ? "restore" : "put", loaded);
    if (restore) {
      for (String side : List.of(UNREAD, READ)) {
        loaded.of(side).details(String.class).forEach(line -> harness.println(side + ": " + line));
      }
      return;
    }
    for (boolean present : List.of(false, true)) {
      String name = (present ? "present " : "absent ") + (windows ? "fetch" : "get");
      print(
          harness,
          name,
          harness
              .compare(name, Schedule.timed(11, 200))
              .add(KAFKA, scratch -> lookups(KAFKA, present, scratch))
              .add(GATED, scratch -> lookups(READ, present, scratch))
              .run());
    }
    if (windows) {
      print(
          harness,
          "deduplication, 95% new keys",
          harness
              .compare("deduplication", Schedule.whole(5, keys / 20).withWarmUps(1))
              .add(KAFKA, scratch -> deduplication(KAFKA, scratch))
              .add(GATED, scratch -> deduplication(READ, scratch))
              .run());
    }
  }

  private static void print(Harness harness, String name, Timings timings) {
    harness.println(name + "\n" + timings.table(KAFKA, (timing, row) -> {}));
  }

  /** Returns one of any number of keys of 24 characters, which come in no order. */
  static String key(int index) {
    long bits = new SplittableRandom(index).nextLong();
    return HexFormat.of().toHexDigits(bits) + HexFormat.of().toHexDigits(index);
  }

  /** Returns the time at which a window store gets the key. */
  long time(int index) {
    return index * LOAD_MILLIS / keys;
  }

  /** Returns a key that the store has once {@code written} keys have come, or one that it lacks. */
  String anyKey(SplittableRandom random, boolean present, int written) {
    // Just within the retention.
    int oldest = windows ? written - (int) (0.44 * keys) : 0;
    return key(
        present ? random.nextInt(oldest, written) : random.nextInt(written, Integer.MAX_VALUE));
  }

  /** Fills a new store. A turn's details say how soon its filters are then ready. */
  private Work load(String side, boolean restore, Path state) throws IOException {
    Workspace.deleteTree(state);
    KafkaStore store = open(side, restore, Files.createDirectories(state));
    AtomicInteger written = new AtomicInteger();
    return new Work(count -> store.writes().prepare(written.getAndAdd(count), count))
        .maxStep(BATCH)
        .closing(store.resource())
        .afterTurn(() -> timeFilters(store));
  }

  private String timeFilters(KafkaStore store) {
    long start = System.nanoTime();
    store.buildFilters(time(keys));
    String time = Units.time((double) (System.nanoTime() - start));
    Answers.require(store.lookup().has(key(keys - 1), time(keys)), "the last key is missing");
    long before = store.metrics().sum("skipped-total");
    IntStream.range(keys, keys + 1000).forEach(i -> store.lookup().has(key(i), time(keys)));
    return "filters of %s were ready %s after the next lookup, and skipped %d of 1000 absent keys"
        .formatted(
            Units.bytes((double) store.metrics().sum("filter-bytes")),
            time,
            store.metrics().sum("skipped-total") - before);
  }

  private KafkaStore loaded(String side, Path state) throws Exception {
    KafkaStore store = open(side, false, state);
    for (int first = 0; first < keys; first += BATCH) {
      store.writes().prepare(first, Math.min(BATCH, keys - first)).run();
    }
    store.buildFilters(time(keys));
    return store;
  }

  private Work lookups(String side, boolean present, Path state) throws Exception {
    KafkaStore store = loaded(side, state);
    SplittableRandom random = new SplittableRandom(1);
    KafkaStore.Lookup lookup = store.lookup();
    long now = time(keys);
    return new Work(
            count -> {
              String[] wanted =
                  Stream.generate(() -> anyKey(random, present, keys))
                      .limit(count)
                      .toArray(String[]::new);
              return () -> {
                for (String key : wanted) {
                  Answers.require(lookup.has(key, now) == present, "a key was misjudged");
                }
              };
            })
        .closing(store.resource());
  }

  /** Goes on where the load has ended, so time segments expire and are made meanwhile. */
  private Work deduplication(String side, Path state) throws Exception {
    KafkaStore store = loaded(side, state);
    SplittableRandom random = new SplittableRandom(1);
    int[] written = {keys};
    return new Work(
            count -> {
              int first = written[0];
              String[] events = new String[count];
              long[] times = new long[count];
              for (int i = 0; i < count; i++) {
                times[i] = time(written[0]);
                events[i] =
                    random.nextInt(20) == 0 ? anyKey(random, true, written[0]) : key(written[0]++);
              }
              int expected = written[0] - first;
              return () ->
                  Answers.require(putNew(store, events, times) == expected, "a key was misjudged");
            })
        .closing(store.resource());
  }

  private static int putNew(KafkaStore store, String[] keys, long[] times) {
    int stored = 0;
    for (int i = 0; i < keys.length; i++) {
      if (!store.lookup().has(keys[i], times[i])) {
        store.put().accept(keys[i], times[i]);
        stored++;
      }
    }
    return stored;
  }

  private KafkaStore open(String side, boolean restore, Path state) {
    boolean gated = !side.equals(KAFKA);
    KafkaStore store =
        restore
            ? KafkaStore.restoring(this, gated, state)
            : KafkaStore.inProcessor(this, gated, state);
    if (side.equals(READ)) {
      store.buildFilters(0);
      Metrics metrics = store.metrics();
      Answers.require(
          metrics.sum("segments") + metrics.sum("skipped-total") > 0, "there is no gate");
    }
    return store;
  }

  Properties config(String application, Path stateDirectory) {
    return tuning.config(application, stateDirectory, windows);
  }
}
