package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One seeded stream of operations and clock steps runs against an expiring family and a map of
 * deadlines. {@code -Dbloomgate.seeds=N} runs more.
 */
class ExpiryModelTest extends StoreFixture {
  private static final int STEPS = 1000;

  enum Setup {
    /** The default family of a new store, with stretches of no scans, so that it stays hashed. */
    HASHED,
    /** A named family in an ordinary store. */
    SORTED,
    SHORT_OF_MEMORY
  }

  private record Entry(String value, long deadline) {}

  /** A snapshot and a cursor, with what was there when they were made. */
  private record Held(
      Snapshot<String, String> snapshot,
      Cursor<String, String> cursor,
      NavigableMap<String, String> live,
      Map<String, String> plain) {}

  private final SteppedClock clock = new SteppedClock();
  private final NavigableMap<String, Entry> model = new TreeMap<>();
  private final Map<String, String> plainModel = new TreeMap<>();
  private final Deque<Held> held = new ArrayDeque<>();
  private Random random;
  private Setup setup;
  private KeyValueStore<String, String> opened;
  private KeyValueStore<String, String> store;
  private KeyValueStore<String, String> plain;
  private long duration = 3000;
  private long now;
  private int step;

  static Stream<Arguments> runs() {
    long first = Long.getLong("bloomgate.seed", 1);
    return LongStream.range(first, first + Long.getLong("bloomgate.seeds", 1))
        .boxed()
        .flatMap(seed -> Arrays.stream(Setup.values()).map(setup -> Arguments.of(setup, seed)));
  }

  @ParameterizedTest
  @MethodSource("runs")
  void storeAgreesWithAMapOfDeadlines(Setup setup, long seed) {
    this.setup = setup;
    random = new Random(seed * 31 + setup.name().length());
    open(settings().expireAfterWrite(name(), Duration.ofMillis(duration)));
    try {
      for (step = 0; step < STEPS; step++) {
        write();
        lookUp(store, live());
        if (setup != Setup.HASHED || step % 500 > 350) {
          scan(store, live());
        }
        if (random.nextInt(5) == 0) {
          moveClock();
        }
        if (random.nextInt(25) == 0) {
          useSnapshots();
        }
        if (step % 250 == 249) {
          restart();
        }
      }
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Step " + step + " of -Dbloomgate.seed=" + seed, e);
    } finally {
      opened.close();
    }
    assertThat(warnings.take())
        .allMatch(w -> setup == Setup.SHORT_OF_MEMORY && w.contains("budget"));
  }

  private String name() {
    return setup == Setup.SORTED ? "events" : "default";
  }

  private StoreBuilder settings() {
    StoreBuilder builder = builder().clock(clock).cacheBytes(1 << 16);
    return setup == Setup.SHORT_OF_MEMORY ? builder.filterBudgetBytes(300) : builder;
  }

  private void open(StoreBuilder builder) {
    opened = TextStores.open(builder);
    store = TextStores.family(opened, name());
    plain = TextStores.family(opened, "plain");
  }

  /** Includes the empty key, and keys that are prefixes of others. */
  private String key() {
    int number = random.nextInt(random.nextBoolean() ? 12 : 150);
    return number == 0 ? "" : Integer.toString(number, 4);
  }

  private List<String> keys() {
    return Stream.generate(this::key).limit(random.nextInt(8)).toList();
  }

  private String value() {
    return random.nextInt(10) == 0 ? "" : step + "v".repeat(random.nextInt(20) == 0 ? 1500 : 1);
  }

  /** Returns two bounds in order, of which each may be open. */
  private String[] range() {
    String[] range = {key(), key()};
    Arrays.sort(range);
    Arrays.setAll(range, i -> random.nextInt(5) == 0 ? null : range[i]);
    return range;
  }

  private static <V> NavigableMap<String, V> within(NavigableMap<String, V> map, String[] range) {
    return map.subMap(
        range[0] == null ? "" : range[0], true, range[1] == null ? "z" : range[1], false);
  }

  private NavigableMap<String, String> live() {
    model.values().removeIf(entry -> entry.deadline <= now);
    NavigableMap<String, String> live = new TreeMap<>();
    model.forEach((key, entry) -> live.put(key, entry.value));
    return live;
  }

  private void set(String key, String value) {
    model.compute(key, (k, old) -> value == null ? null : new Entry(value, now + duration));
  }

  private boolean setIfAbsent(String key, String value) {
    return model.putIfAbsent(key, new Entry(value, now + duration)) == null;
  }

  private void write() {
    int kind = random.nextInt(40);
    KeyValueStore<String, String> view =
        kind == 0 ? store.synced() : kind < 12 ? store.unlogged() : store;
    String key = key();
    String value = value();
    String old = live().get(key);
    switch (random.nextInt(12)) {
      case 0 -> {
        view.delete(key);
        set(key, null);
      }
      case 1, 2 -> assertThat(view.putIfAbsent(key, value)).isEqualTo(setIfAbsent(key, value));
      case 3, 4 -> {
        List<String> keys = keys();
        boolean[] stored = view.putAllIfAbsent(keys, Collections.nCopies(keys.size(), value));
        for (int i = 0; i < stored.length; i++) {
          assertThat(stored[i]).isEqualTo(setIfAbsent(keys.get(i), value));
        }
      }
      case 5 -> {
        String next = new String[] {value, old, null}[random.nextInt(3)];
        view.compute(
            key,
            (k, seen) -> {
              assertThat(seen).isEqualTo(old);
              return next;
            });
        if (!Objects.equals(next, old)) {
          set(key, next);
        }
      }
      case 6 -> {
        String next = random.nextBoolean() ? value : null;
        assertThat(next == null ? view.asMap().remove(key) : view.asMap().put(key, next))
            .isEqualTo(old);
        set(key, next);
      }
      case 7, 8 -> writeBatch(view, /* mixes= */ kind >= 12);
      default -> {
        view.put(key, value);
        set(key, value);
      }
    }
  }

  private void writeBatch(KeyValueStore<String, String> view, boolean mixes) {
    Batch<String, String> batch = view.batch();
    for (String key : keys()) {
      String value = value();
      int kind = random.nextInt(30);
      if (kind == 0) {
        String[] range = range();
        batch.deleteRange(range[0], range[1]);
        within(model, range).clear();
      } else if (kind < 6) {
        batch.delete(key);
        set(key, null);
      } else if (kind < 12 && mixes) {
        batch.in(plain).put(key, value);
        plainModel.put(key, value);
      } else {
        batch.put(key, value);
        set(key, value);
      }
    }
    view.write(batch);
  }

  private void lookUp(StoreReader<String, String> reader, Map<String, String> live) {
    String key = key();
    assertThat(reader.get(key)).isEqualTo(live.get(key));
    assertThat(reader.contains(key)).isEqualTo(live.containsKey(key));
    ByteBuffer buffer = ByteBuffer.allocate(2000);
    assertThat(reader.get(key, buffer) < 0 ? null : text(buffer)).isEqualTo(live.get(key));
    List<String> keys = keys();
    assertThat(reader.getAll(keys)).isEqualTo(keys.stream().map(live::get).toList());
  }

  private static String text(ByteBuffer filled) {
    return UTF_8.decode(filled.flip()).toString();
  }

  private void scan(StoreReader<String, String> reader, NavigableMap<String, String> live) {
    String key = key();
    switch (random.nextInt(8)) {
      case 0 -> assertThat(reader.floor(key)).isEqualTo(live.floorEntry(key));
      case 1 -> assertThat(reader.ceiling(key)).isEqualTo(live.ceilingEntry(key));
      case 2 -> assertThat(reader.first()).isEqualTo(live.firstEntry());
      case 3 -> assertThat(reader.last()).isEqualTo(live.lastEntry());
      case 4 -> assertYields(reader.scanPrefix(key), live.subMap(key, key + "z"));
      default -> {
        String[] range = range();
        boolean ascends = random.nextBoolean();
        NavigableMap<String, String> part = new TreeMap<>(within(live, range));
        part = ascends ? part : part.descendingMap();
        Cursor<String, String> cursor = reader.scan(range[0], range[1]);
        cursor = ascends ? cursor : cursor.descending();
        if (random.nextBoolean()) {
          assertThat(cursor.next()).isEqualTo(!part.isEmpty());
          cursor.seek(key);
          part = part.tailMap(key, true);
        }
        assertYields(cursor, part);
      }
    }
  }

  private void assertYields(Cursor<String, String> cursor, Map<String, String> expected) {
    List<Map.Entry<String, String>> seen = new ArrayList<>();
    ByteBuffer buffer = random.nextBoolean() ? ByteBuffer.allocate(2000) : null;
    try (cursor) {
      while (cursor.next()) {
        if (buffer != null) {
          cursor.value(buffer.clear());
        }
        seen.add(Map.entry(cursor.key(), buffer == null ? cursor.value() : text(buffer)));
      }
    }
    assertThat(seen).isEqualTo(List.copyOf(expected.entrySet()));
  }

  private void moveClock() {
    int kind = random.nextInt(100);
    String next =
        model.keySet().stream()
            .min(Comparator.comparingLong(key -> model.get(key).deadline))
            .orElse(null);
    if (kind < 2) {
      clock.set(now + duration * (1 + random.nextInt(50)));
    } else if (kind < 8) {
      clock.set(now - random.nextInt(10_000));
    } else if (kind < 40 && next != null) {
      clock.set(model.get(next).deadline - random.nextInt(2));
    } else {
      clock.set(now + random.nextInt((int) duration / 10));
    }
    now = Math.max(now, clock.millis());
    // The store keeps only a time that it has seen.
    store.snapshot().close();
    if (random.nextInt(3) == 0) {
      store.awaitFilters();
    }
    if (next != null) {
      assertThat(store.get(next)).isEqualTo(live().get(next));
    }
  }

  private void useSnapshots() {
    for (Held one : held) {
      lookUp(one.snapshot, one.live);
    }
    if (held.size() < 3 && random.nextBoolean()) {
      held.add(new Held(store.snapshot(), store.scan(), live(), Map.copyOf(plainModel)));
    } else if (!held.isEmpty() && random.nextInt(3) == 0) {
      Held one = random.nextBoolean() ? held.removeFirst() : held.removeLast();
      scan(one.snapshot, one.live);
      lookUp(one.snapshot.of(plain), one.plain);
      one.snapshot.close();
      store.awaitFilters();
      assertYields(one.cursor, one.live);
    }
  }

  private void restart() {
    held.clear();
    assertThat(new TreeMap<>(store.asMap())).isEqualTo(live());
    if (random.nextInt(3) == 0) {
      store.compact();
    }
    if (random.nextInt(3) == 0) {
      // A checkpoint is like a crash, so only a write is sure to store the time.
      store.delete("");
      set("", null);
      directory = root.resolve("checkpoint" + step);
      store.checkpoint(directory);
    }
    opened.close();
    clock.step(-random.nextInt(2) * 5000L);
    if (random.nextBoolean()) {
      open(settings().readOnly(true));
      for (int i = 0; i < 20; i++) {
        lookUp(store, live());
        scan(store, live());
      }
      opened.close();
    }
    StoreBuilder builder = settings();
    if (random.nextBoolean()) {
      duration = 1000L + random.nextInt(6000);
      builder.expireAfterWrite(name(), Duration.ofMillis(duration));
    }
    open(builder);
    assertThat(new TreeMap<>(plain.asMap())).isEqualTo(plainModel);
  }
}
