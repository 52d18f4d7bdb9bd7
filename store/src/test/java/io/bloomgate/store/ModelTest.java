package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.KeyPrefix;
import io.bloomgate.PrefixShape;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.rocksdb.AbstractComparator;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ComparatorOptions;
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

  private static final List<PrefixShape> SHAPES =
      List.of(
          PrefixShape.length(3),
          PrefixShape.through(0x01, 1),
          PrefixShape.length(9),
          PrefixShape.through(0xff, 2),
          PrefixShape.length(92),
          PrefixShape.length(1).then(PrefixShape.through(0x80, 1)));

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
                (name, o) -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR))),
    /** Gets a {@link ShortestFirst}, and fewer steps, as each comparison is a call into Java. */
    CUSTOM_ORDER(builder -> builder);

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
    final UnaryOperator<StoreBuilder> apply;

    Setup(UnaryOperator<StoreBuilder> apply) {
      this.apply = apply;
    }
  }

  /** An order that is unlike that of the bytes in either direction. */
  private static final class ShortestFirst extends AbstractComparator {
    static final Comparator<String> OF_HEX =
        Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    ShortestFirst(ComparatorOptions options) {
      super(options);
    }

    @Override
    public String name() {
      return "test.ShortestFirst";
    }

    @Override
    public int compare(ByteBuffer a, ByteBuffer b) {
      if (a.remaining() != b.remaining()) {
        return Integer.compare(a.remaining(), b.remaining());
      }
      int at = a.mismatch(b);
      return at < 0 ? 0 : Byte.compareUnsigned(a.get(at), b.get(at));
    }
  }

  private record Range(String from, String to) {}

  @TempDir Path root;

  private final List<ByteBuffer> buffers =
      List.of(ByteBuffer.allocate(4100).position(4).slice(), ByteBuffer.allocateDirect(4096));
  private Comparator<String> order;
  private NavigableMap<String, String> model;
  private ShortestFirst comparator;
  private Random random;
  private Setup setup;
  private Path directory;
  private KeyValueStore<String, String> store;
  private Snapshot<String, String> snapshot;
  private NavigableMap<String, String> snapshotModel;
  private long rebuilds;
  private long skippedScans;
  private int opens;

  static Stream<Arguments> runs() {
    long first = Long.getLong("bloomgate.seed", 1);
    return Arrays.stream(Setup.values())
        .flatMap(
            setup ->
                LongStream.range(first, first + Long.getLong("bloomgate.seeds", 1))
                    .mapToObj(seed -> Arguments.of(setup, seed)));
  }

  @SuppressWarnings("try") // The last resource only closes the store before what it uses.
  @ParameterizedTest
  @MethodSource("runs")
  void storeAgreesWithATreeMap(Setup setup, long seed) {
    RocksDB.loadLibrary();
    this.setup = setup;
    random = new Random(seed);
    directory = root.resolve("db");
    boolean custom = setup == Setup.CUSTOM_ORDER;
    order = custom ? ShortestFirst.OF_HEX : Comparator.naturalOrder();
    model = new TreeMap<>(order);
    int step = 0;
    try (StringAppendOperator append = new StringAppendOperator(',');
        ComparatorOptions options = new ComparatorOptions();
        ShortestFirst shortestFirst = new ShortestFirst(options);
        AutoCloseable unused = this::closeStore) {
      comparator = shortestFirst;
      open(append);
      for (; step < (custom ? STEPS / 3 : STEPS); step++) {
        if (random.nextInt(100) > 0) {
          commonStep(step / 3000 % 2 == 1);
        } else {
          rareStep(step, append);
        }
      }
      checkCursor(store.scan(), model);
      assertThat(rebuilds + store.stats().rebuilds() > 0).isEqualTo(!custom);
      assertThat(store.stats().failedRebuilds()).isZero();
      assertThat(skippedScans + store.stats().scans().skipped() > 0)
          .isEqualTo(!custom && setup != Setup.NO_MEMORY);
    } catch (AssertionError | Exception e) {
      throw new AssertionError(setup + " step " + step + "; replay: -Dbloomgate.seed=" + seed, e);
    }
  }

  private void closeStore() {
    if (store != null) {
      store.close();
    }
  }

  private void open(StringAppendOperator append) {
    StoreBuilder builder = TestStores.builder(directory).segmentKeys(32).mergeOperator(append);
    if (setup == Setup.CUSTOM_ORDER) {
      builder.familyOptions((name, options) -> options.setComparator(comparator));
    }
    store = setup.apply.apply(builder).open(HEX, HEX);
    opens++;
    takeSnapshot();
  }

  /** Shapes that were declared before the last open count as learned, so all come and go. */
  private void changeShapes() {
    switch (random.nextInt(6)) {
      case 0 -> TestShapes.dropLearned(store);
      case 1 -> TestShapes.learn(store, HEX.encode(key()));
      default -> store.filterPrefixes(SHAPES.get((opens + random.nextInt(3)) % SHAPES.size()));
    }
  }

  private void takeSnapshot() {
    snapshot = store.snapshot();
    snapshotModel = new TreeMap<>(model);
  }

  private void commonStep(boolean shrinking) {
    String key = key();
    String value = value();
    switch (random.nextInt(13)) {
      case 0, 1, 2 -> {
        if (shrinking) {
          String victim = model.ceilingKey(key) == null ? key : model.ceilingKey(key);
          writer().delete(victim);
          model.remove(victim);
        } else {
          writer().put(key, value);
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
      case 7 -> {
        boolean latest = random.nextInt(3) > 0;
        checkOrderedRead(latest ? store : snapshot, latest ? model : snapshotModel);
      }
      case 8 -> {
        if (shrinking || random.nextBoolean()) {
          assertThat(store.compute(key, (k, old) -> old)).isEqualTo(model.get(key));
        } else {
          putAllIfAbsent();
        }
      }
      default -> checkReads(store, model);
    }
  }

  private KeyValueStore<String, String> writer() {
    return random.nextBoolean() ? store : store.unlogged();
  }

  private void putAllIfAbsent() {
    List<String> keys = Stream.generate(this::key).limit(random.nextInt(8)).toList();
    List<String> values = keys.stream().map(key -> value()).toList();
    boolean[] expected = new boolean[keys.size()];
    for (int i = 0; i < expected.length; i++) {
      expected[i] = model.putIfAbsent(keys.get(i), values.get(i)) == null;
    }
    assertThat(writer().putAllIfAbsent(keys, values)).isEqualTo(expected);
  }

  /** Leaves another column family with one key, after dropping the last such. */
  private void replaceOtherFamily() {
    if (store.families().contains("other")) {
      store.dropFamily("other");
    }
    KeyValueStore<String, String> other = store.createFamily("other", HEX, HEX);
    assertThat(other.first()).isNull();
    other.put(key(), value());
    store.syncWal();
  }

  private void writeBatch() {
    Batch<String, String> batch = store.batch();
    addWrites(batch);
    store.write(batch);
  }

  private void addWrites(Batch<String, String> batch) {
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
  }

  /** The keys before a range delete must go even if they lie beyond all stored ones. */
  private void writeBatchWithRanges() {
    Batch<String, String> batch = store.batch();
    for (int i = random.nextInt(2); i >= 0; i--) {
      addWrites(batch);
      for (String outermost : List.of("", "ff".repeat(95 + random.nextInt(5)))) {
        if (random.nextBoolean()) {
          batch.put(outermost, "01");
          model.put(outermost, "01");
        }
      }
      Range range = narrowRange();
      batch.deleteRange(range.from, range.to);
      within(model, range).clear();
    }
    addWrites(batch);
    store.write(batch);
    checkCursor(store.scan(), model);
  }

  private void rareStep(int step, StringAppendOperator append) {
    Range range = range();
    if (setup != Setup.CUSTOM_ORDER && random.nextInt(4) == 0) {
      changeShapes();
    }
    switch (random.nextInt(16)) {
      case 0 -> {
        store.deleteRange(range.from, range.to);
        within(model, range).clear();
      }
      case 1 -> {
        NavigableMap<String, String> load = new TreeMap<>(order);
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
        skippedScans += store.stats().scans().skipped();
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
      case 7 -> checkCursor(snapshot.scan(range.from, range.to), within(snapshotModel, range));
      case 8, 9, 10 -> writeBatchWithRanges();
      case 12 -> replaceOtherFamily();
      case 11 ->
          assertThat(List.copyOf(store.asMap().entrySet()))
              .isEqualTo(List.copyOf(inScanOrder(model).entrySet()));
      default -> checkCursor(store.scan(range.from, range.to), within(model, range));
    }
  }

  private void checkReads(
      StoreReader<String, String> reader, NavigableMap<String, String> expected) {
    List<String> keys = Stream.generate(this::key).limit(1 + random.nextInt(5)).toList();
    String key = keys.get(0);
    assertThat(reader.contains(key)).as(key).isEqualTo(expected.containsKey(key));
    assertThat(reader.get(key)).as(key).isEqualTo(expected.get(key));
    assertThat(reader.getAll(keys)).isEqualTo(keys.stream().map(expected::get).toList());
    if (keys.size() == 1) {
      assertThat(throughBuffer(buffer -> reader.get(key, buffer))).isEqualTo(expected.get(key));
    } else if (keys.size() == 2 && setup != Setup.CUSTOM_ORDER) {
      String next = expected.ceilingKey(key);
      assertThat(reader.containsPrefix(key))
          .as(key)
          .isEqualTo(next != null && next.startsWith(key));
    } else if (keys.size() == 3 && setup != Setup.CUSTOM_ORDER) {
      Range range = new Range(key + "00", key + BYTES[random.nextInt(BYTES.length)]);
      checkCursor(reader.scan(range.from, range.to), within(expected, range));
    }
  }

  /** Returns what a read put into a buffer, or null if it gave -1. */
  private String throughBuffer(ToIntFunction<ByteBuffer> read) {
    ByteBuffer buffer = buffers.get(random.nextInt(2)).clear().position(3);
    int length = read.applyAsInt(buffer);
    assertThat(buffer.position()).isEqualTo(3 + Math.max(0, length));
    assertThat(buffer.limit()).isEqualTo(buffer.capacity());
    byte[] bytes = new byte[Math.max(0, length)];
    buffer.get(3, bytes);
    return length == -1 ? null : HEX.decode(bytes);
  }

  private void checkOrderedRead(
      StoreReader<String, String> reader, NavigableMap<String, String> all) {
    String key = key();
    switch (random.nextInt(setup == Setup.CUSTOM_ORDER ? 5 : 8)) {
      case 0 -> {
        assertThat(reader.first()).isEqualTo(all.firstEntry());
        assertThat(reader.last()).isEqualTo(all.lastEntry());
      }
      case 1 -> assertThat(reader.floor(key)).as(key).isEqualTo(all.floorEntry(key));
      case 2 -> assertThat(reader.ceiling(key)).as(key).isEqualTo(all.ceilingEntry(key));
      case 3, 4 -> {
        Range range = range();
        checkSeeks(reader.scan(range.from, range.to), within(all, range));
      }
      case 5 ->
          assertThat(reader.containsPrefix(key)).as(key).isEqualTo(!under(all, key).isEmpty());
      case 6 -> checkSeeks(reader.scanPrefix(key), under(all, key));
      default -> {
        KeyPrefix<String> prefix = KeyPrefix.of(HEX.encode(key));
        assertThat(reader.containsPrefix(prefix)).as(key).isEqualTo(!under(all, key).isEmpty());
        checkCursor(reader.scanPrefix(prefix), under(all, key));
      }
    }
  }

  /** Gives the cursor a direction or none, and returns the entries in that order. */
  private NavigableMap<String, String> direct(
      Cursor<String, String> cursor, NavigableMap<String, String> entries) {
    switch (random.nextInt(3)) {
      case 0 -> {
        cursor.ascending();
        return entries;
      }
      case 1 -> {
        cursor.descending();
        return entries.descendingMap();
      }
      default -> {
        return inScanOrder(entries);
      }
    }
  }

  /** Reads a few entries after each of several seeks, which may be outside the cursor's range. */
  private void checkSeeks(Cursor<String, String> cursor, NavigableMap<String, String> entries) {
    try (cursor) {
      NavigableMap<String, String> ordered = direct(cursor, entries);
      String start = null;
      for (int round = 0; round < 3; round++) {
        if (round > 0 || random.nextBoolean()) {
          start = key();
          cursor.seek(start);
        }
        String next =
            start != null
                ? ordered.ceilingKey(start)
                : ordered.isEmpty() ? null : ordered.firstKey();
        for (int i = random.nextInt(4); i > 0; i--) {
          assertThat(cursor.next()).as("from %s", start).isEqualTo(next != null);
          if (next != null) {
            boolean buffered = random.nextBoolean();
            assertThat(buffered ? throughBuffer(cursor::key) : cursor.key()).isEqualTo(next);
            assertThat(buffered ? throughBuffer(cursor::value) : cursor.value())
                .isEqualTo(ordered.get(next));
            next = ordered.higherKey(next);
          }
        }
      }
    }
  }

  private void checkCursor(Cursor<String, String> cursor, NavigableMap<String, String> entries) {
    NavigableMap<String, String> ordered = direct(cursor, entries);
    boolean keysOnly = random.nextInt(4) == 0;
    try (Stream<?> found = keysOnly ? cursor.keys() : cursor.stream()) {
      assertThat(found.toList())
          .isEqualTo(List.copyOf(keysOnly ? ordered.keySet() : ordered.entrySet()));
    }
  }

  private static NavigableMap<String, String> within(
      NavigableMap<String, String> all, Range range) {
    NavigableMap<String, String> tail = range.from == null ? all : all.tailMap(range.from, true);
    return range.to == null ? tail : tail.headMap(range.to, false);
  }

  /** No hexadecimal digit is as high as "g". */
  private static NavigableMap<String, String> under(
      NavigableMap<String, String> all, String prefix) {
    return all.subMap(prefix, true, prefix + "g", false);
  }

  private Range range() {
    List<String> ends = Stream.of(key(), key()).sorted(order).toList();
    return new Range(
        random.nextInt(5) == 0 ? null : ends.get(0), random.nextInt(5) == 0 ? null : ends.get(1));
  }

  /** Returns the smallest of a few ranges, so that the store is not emptied too often. */
  private Range narrowRange() {
    return Stream.generate(this::range)
        .limit(1 + random.nextInt(3))
        .min(Comparator.comparingInt(range -> within(model, range).size()))
        .orElseThrow();
  }

  private NavigableMap<String, String> inScanOrder(NavigableMap<String, String> map) {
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
