package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.RocksDB;
import org.rocksdb.StringAppendOperator;

/**
 * One seeded stream of operations runs against a store and a TreeMap, under many settings. Segments
 * are tiny, so that they split, merge and rebuild all the time.
 */
class ModelTest {
  private static final int STEPS = 12_000;

  /** Hexadecimal text sorts as its bytes do, so the model can hold any key. */
  private static final Codec<String> HEX =
      new Codec<>() {
        @Override
        public byte[] encode(String value) {
          return HexFormat.of().parseHex(value);
        }

        @Override
        public String decode(byte[] bytes) {
          return HexFormat.of().formatHex(bytes);
        }
      };

  private static final String[] PREFIXES = {"", "00", "ff", "61".repeat(7), "61".repeat(90)};
  private static final String[] BYTES = {"00", "01", "61", "7f", "80", "ff"};

  enum Setup {
    PLAIN(builder -> builder),
    NO_CACHE(builder -> builder.cacheBytes(0).segmentKeys(3)),
    SMALL_CACHE(builder -> builder.cacheBytes(8192).segmentKeys(400)),
    SHORT_OF_MEMORY(builder -> builder.filterBudgetBytes(700).segmentKeys(200)),
    NO_MEMORY(builder -> builder.filterBudgetBytes(0)),
    PREFIX_EXTRACTOR(b -> b.familyOptions((name, o) -> o.useCappedPrefixExtractor(2))),
    REVERSED(
        b ->
            b.familyOptions(
                (name, o) -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR)));

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
    final UnaryOperator<StoreBuilder> apply;

    Setup(UnaryOperator<StoreBuilder> apply) {
      this.apply = apply;
    }
  }

  @TempDir Path root;

  private final NavigableMap<String, String> model = new TreeMap<>();
  private Random random;
  private Setup setup;
  private Path directory;
  private KeyValueStore<String, String> store;
  private Snapshot<String, String> snapshot;
  private NavigableMap<String, String> snapshotModel;
  private long rebuilds;

  static Stream<Arguments> runs() {
    long first = Long.getLong("bloomgate.seed", 1);
    return Arrays.stream(Setup.values())
        .flatMap(
            setup ->
                LongStream.range(first, first + Long.getLong("bloomgate.seeds", 1))
                    .mapToObj(seed -> Arguments.of(setup, seed)));
  }

  @ParameterizedTest
  @MethodSource("runs")
  void storeAgreesWithATreeMap(Setup setup, long seed) {
    RocksDB.loadLibrary();
    this.setup = setup;
    random = new Random(seed);
    directory = root.resolve("db");
    int step = 0;
    try (StringAppendOperator append = new StringAppendOperator(',')) {
      open(append);
      for (; step < STEPS; step++) {
        if (random.nextInt(100) > 0) {
          commonStep(step / 3000 % 2 == 1);
        } else {
          rareStep(step, append);
        }
      }
      checkScan(store, model, null, null);
      assertThat(rebuilds + store.stats().rebuilds()).isPositive();
      assertThat(store.stats().failedRebuilds()).isZero();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(setup + " step " + step + "; replay: -Dbloomgate.seed=" + seed, e);
    } finally {
      if (store != null) {
        store.close();
      }
    }
  }

  private void open(StringAppendOperator append) {
    StoreBuilder builder = TestStores.builder(directory).segmentKeys(32).mergeOperator(append);
    store = setup.apply.apply(builder).open(HEX, HEX);
    takeSnapshot();
  }

  private void takeSnapshot() {
    snapshot = store.snapshot();
    snapshotModel = new TreeMap<>(model);
  }

  private void commonStep(boolean shrinking) {
    String key = key();
    String value = value();
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> {
        if (shrinking) {
          String victim = model.ceilingKey(key) == null ? key : model.ceilingKey(key);
          store.delete(victim);
          model.remove(victim);
        } else {
          store.put(key, value);
          model.put(key, value);
        }
      }
      case 3 ->
          assertThat(store.putIfAbsent(key, value))
              .isEqualTo(model.putIfAbsent(key, value) == null);
      case 4 ->
          assertThat(store.compute(key, (k, old) -> old == null ? value : null))
              .isEqualTo(model.compute(key, (k, old) -> old == null ? value : null));
      case 5 -> writeBatch();
      case 6 -> checkReads(snapshot, snapshotModel);
      default -> checkReads(store, model);
    }
  }

  private void writeBatch() {
    Batch<String, String> batch = store.batch();
    for (int i = random.nextInt(4); i > 0; i--) {
      String key = key();
      String value = value();
      switch (random.nextInt(3)) {
        case 0 -> {
          batch.put(key, value);
          model.put(key, value);
        }
        case 1 -> {
          batch.merge(key, value);
          model.merge(key, value, (old, more) -> old + "2c" + more);
        }
        default -> {
          batch.delete(key);
          model.remove(key);
        }
      }
    }
    store.write(batch);
  }

  private void rareStep(int step, StringAppendOperator append) {
    String one = key();
    String other = key();
    String from = one.compareTo(other) < 0 ? one : other;
    String to = one.compareTo(other) < 0 ? other : one;
    switch (random.nextInt(16)) {
      case 0 -> {
        store.deleteRange(from, to);
        model.subMap(from, to).clear();
      }
      case 1 -> {
        NavigableMap<String, String> load = new TreeMap<>();
        Stream.generate(this::key).limit(100).forEach(key -> load.put(key, value()));
        store.bulkLoad(inScanOrder(load).entrySet().iterator());
        model.putAll(load);
      }
      case 2 -> {
        if (random.nextBoolean()) {
          directory = root.resolve("checkpoint" + step);
          store.checkpoint(directory);
        }
        rebuilds += store.stats().rebuilds();
        store.close();
        open(append);
      }
      case 3 -> store.compact();
      case 4 -> {
        snapshot.close();
        takeSnapshot();
      }
      case 5, 6 -> {
        store.awaitFilters();
        model.forEach((key, value) -> assertThat(store.get(key)).isEqualTo(value));
      }
      case 7 -> checkScan(snapshot, snapshotModel, from, to);
      case 8 -> checkScan(store, model, null, to);
      case 9 -> checkScan(store, model, from, null);
      case 10 -> {
        NavigableMap<String, String> expected = new TreeMap<>(model);
        expected.keySet().removeIf(key -> !key.startsWith(from));
        checkCursor(store.scanPrefix(from), expected);
      }
      case 11 ->
          assertThat(List.copyOf(store.asMap().entrySet()))
              .isEqualTo(List.copyOf(inScanOrder(model).entrySet()));
      default -> checkScan(store, model, from, to);
    }
  }

  private void checkReads(StoreReader<String, String> reader, Map<String, String> expected) {
    List<String> keys = Stream.generate(this::key).limit(1 + random.nextInt(5)).toList();
    String key = keys.get(0);
    assertThat(reader.contains(key)).as(key).isEqualTo(expected.containsKey(key));
    assertThat(reader.get(key)).as(key).isEqualTo(expected.get(key));
    assertThat(reader.getAll(keys)).isEqualTo(keys.stream().map(expected::get).toList());
  }

  private void checkScan(
      StoreReader<String, String> reader,
      NavigableMap<String, String> all,
      String from,
      String to) {
    NavigableMap<String, String> tail = from == null ? all : all.tailMap(from, true);
    checkCursor(reader.scan(from, to), to == null ? tail : tail.headMap(to, false));
  }

  private void checkCursor(Cursor<String, String> cursor, NavigableMap<String, String> expected) {
    List<Map.Entry<String, String>> entries = new ArrayList<>();
    try (cursor) {
      while (cursor.next()) {
        entries.add(Map.entry(cursor.key(), cursor.value()));
      }
    }
    assertThat(entries).isEqualTo(List.copyOf(inScanOrder(expected).entrySet()));
  }

  private Map<String, String> inScanOrder(NavigableMap<String, String> map) {
    return setup == Setup.REVERSED ? map.descendingMap() : map;
  }

  private String key() {
    StringBuilder key = new StringBuilder(PREFIXES[random.nextInt(PREFIXES.length)]);
    for (int i = random.nextInt(5); i > 0; i--) {
      key.append(BYTES[random.nextInt(BYTES.length)]);
    }
    return key.toString();
  }

  private String value() {
    return random.nextInt(20) == 0 ? "" : HexFormat.of().toHexDigits(random.nextInt());
  }
}
