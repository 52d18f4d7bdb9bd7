package io.bloomgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.management.ManagementFactory;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"ArrayRecordComponent", "UnusedVariable"}) // The codec reads the components.
class CompositeCodecTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final long SEED = Long.getLong("bloomgate.seed", 1);
  private static final List<Codec<?>> PART_CODECS =
      List.of(Codec.int32(), Codec.int64(), Codec.uuid(), Codec.utf8(), Codec.bytes());

  private record Edge(long from, String label, long to) {}

  private record Everything(int small, String text, long large, byte[] raw, UUID id) {}

  private record Boxed(Integer small, Long large) {}

  private final CompositeCodec<Edge> edges = Codec.record(Edge.class);
  private final Random random = new Random(SEED);

  private static void assertRefused(ThrowingCallable call, String message) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message);
  }

  private static <K> void assertStoredAs(Codec<K> codec, K key, String spacedHex) {
    String hex = spacedHex.replace(" ", "");
    assertThat(HEX.formatHex(codec.encode(key))).isEqualTo(hex);
    assertThat(codec.decode(HEX.parseHex(hex))).usingRecursiveComparison().isEqualTo(key);
  }

  @Test
  void recordAndTupleHaveTheseStoredBytes() {
    UUID id = UUID.fromString("f0e1d2c3-b4a5-4687-8869-5a4b3c2d0001");
    byte[] raw = {0, 1, 2, -1};
    String hex =
        "7fffffff 61 0101 c3a9 0102 00 8000000000000102 0101 0102 02 ff 00"
            + " f0e1d2c3b4a5468788695a4b3c2d0001";
    CompositeCodec<Everything> records = Codec.record(Everything.class);
    Codec<List<?>> tuples =
        Codec.tuple(Codec.int32(), Codec.utf8(), Codec.int64(), Codec.bytes(), Codec.uuid());

    assertStoredAs(records, new Everything(-1, "a\0é\1", 258, raw, id), hex);
    assertStoredAs(tuples, List.of(-1, "a\0é\1", 258L, raw, id), hex);
    assertStoredAs(
        edges, new Edge(42, "likes", 7), "800000000000002a 6c696b657300 8000000000000007");
    assertStoredAs(Codec.record(Boxed.class), new Boxed(1, 2L), "80000001 8000000000000002");
    assertStoredAs(Codec.tuple(Codec.utf8(), Codec.utf8()), List.of("", "😀"), "00 f09f988000");
  }

  @SafeVarargs
  private <T> T oneOf(T... values) {
    return values[random.nextInt(values.length)];
  }

  /** Draws from few values, at the edges of the format, so that keys often share parts. */
  private Object randomPart(Codec<?> codec) {
    if (codec.equals(Codec.int32())) {
      return oneOf(Integer.MIN_VALUE, -1, 0, 1, 256, Integer.MAX_VALUE);
    } else if (codec.equals(Codec.int64())) {
      return oneOf(Long.MIN_VALUE, -1L, 0L, 1L, 1L << 32, Long.MAX_VALUE);
    } else if (codec.equals(Codec.uuid())) {
      return new UUID(oneOf(0L, 1L, -1L), oneOf(0L, 1L, -1L));
    }
    StringBuilder text = new StringBuilder();
    byte[] bytes = new byte[random.nextInt(4)];
    for (int i = 0; i < bytes.length; i++) {
      text.append(oneOf("\0", "\1", "\2", "a", "\177", "é", "\uFFFD", "😀"));
      bytes[i] = oneOf(0, 1, 2, 0x80, 0xff).byteValue();
    }
    return codec.equals(Codec.utf8()) ? text.toString() : bytes;
  }

  private CompositeCodec<List<?>> randomTuple() {
    return Codec.tuple(
        Stream.generate(() -> PART_CODECS.get(random.nextInt(PART_CODECS.size())))
            .limit(1 + random.nextInt(4))
            .toArray(Codec<?>[]::new));
  }

  private List<Object> randomKey(CompositeCodec<?> codec) {
    return codec.partCodecs().stream().map(this::randomPart).toList();
  }

  /** Compares the first parts of two keys without any codec. */
  private static int compare(List<?> one, List<?> other, int parts) {
    int order = 0;
    for (int i = 0; i < parts && order == 0; i++) {
      Object b = other.get(i);
      if (one.get(i) instanceof Number a) {
        order = Long.compare(a.longValue(), ((Number) b).longValue());
      } else if (one.get(i) instanceof byte[] a) {
        order = Arrays.compareUnsigned(a, (byte[]) b);
      } else {
        int[] a = one.get(i).toString().codePoints().toArray();
        order = Arrays.compare(a, b.toString().codePoints().toArray());
      }
    }
    return Integer.signum(order);
  }

  @Test
  void keysSortPartByPartAndComeBackAsTheyWere() {
    for (int round = 0; round < 20_000; round++) {
      CompositeCodec<List<?>> codec = randomTuple();
      List<Object> one = randomKey(codec);
      List<Object> other = randomKey(codec);

      int order = Arrays.compareUnsigned(codec.encode(one), codec.encode(other));

      assertThat(Integer.signum(order)).isEqualTo(compare(one, other, one.size()));
      assertThat(Arrays.deepEquals(codec.decode(codec.encode(one)).toArray(), one.toArray()))
          .as("%s in round %s", codec, round)
          .isTrue();
    }
  }

  @Test
  void prefixStartsExactlyTheKeysWithItsPartsAndHasItsShape() {
    int matches = 0;
    for (int round = 0; round < 20_000; round++) {
      CompositeCodec<List<?>> codec = randomTuple();
      List<Object> one = randomKey(codec);
      List<Object> other = randomKey(codec);
      int parts = 1 + random.nextInt(one.size());
      byte[] prefix = codec.prefix(one.subList(0, parts).toArray()).bytes();
      byte[] own = codec.encode(one);
      byte[] bytes = codec.encode(other);

      int mismatch = Arrays.mismatch(prefix, bytes);
      boolean starts = mismatch == -1 || mismatch == prefix.length;

      int order = compare(one, other, parts);
      assertThat(starts).as("%s in round %s", codec, round).isEqualTo(order == 0);
      // So a prefix is also a bound of a range.
      assertThat(Arrays.compareUnsigned(bytes, prefix) >= 0).isEqualTo(order <= 0);
      assertThat(codec.prefixShapes().get(parts - 1).prefixLength(own, own.length))
          .isEqualTo(prefix.length);
      matches += starts ? 1 : 0;
    }
    assertThat(matches).isGreaterThan(1000);
  }

  @Test
  void changedBytesAreRefusedOrAreExactlyAnotherKey() {
    int refused = 0;
    int rounds = 10_000;
    for (int round = 0; round < rounds; round++) {
      CompositeCodec<List<?>> codec = randomTuple();
      byte[] key = codec.encode(randomKey(codec));
      byte[] bytes = Arrays.copyOf(key, Math.max(1, key.length + oneOf(-1, 0, 0, 0, 1)));
      bytes[random.nextInt(bytes.length)] = oneOf(0, 1, 2, 3, 0xc0, 0xff).byteValue();
      List<?> decoded;
      try {
        decoded = codec.decode(bytes);
      } catch (IllegalArgumentException e) {
        assertThat(e.getMessage()).startsWith("The bytes are not a key of tuple(");
        refused++;
        continue;
      }
      assertThat(codec.encode(decoded)).isEqualTo(bytes);
    }
    assertThat(refused).isBetween(rounds / 10, rounds * 9 / 10);
  }

  @Test
  void bytesThatAreNoKeyAreRefusedWithTheCause() {
    Codec<List<?>> codec = Codec.tuple(Codec.utf8(), Codec.int32());
    assertRefused(() -> codec.decode(HEX.parseHex("61")), "end before part 1 does");
    assertRefused(() -> codec.decode(HEX.parseHex("6100800000")), "end before part 2 does");
    assertRefused(() -> codec.decode(HEX.parseHex("61008000000000")), "after the last part");
    assertRefused(() -> codec.decode(HEX.parseHex("01030080000000")), "part 1 has a byte 01");
    assertRefused(() -> codec.decode(HEX.parseHex("010080000000")), "part 1 has a byte 01");
    assertRefused(() -> codec.decode(HEX.parseHex("c0800080000000")), "part 1 is not UTF-8");
  }

  @Test
  void storedPartsThatTheConstructorRefusesOrChangesAreRefused() {
    record Name(String text) {
      Name {
        if (text.isEmpty()) {
          throw new IllegalStateException("no name");
        }
        text = text.toLowerCase(Locale.ROOT);
      }
    }
    CompositeCodec<Name> names = Codec.record(Name.class);

    assertStoredAs(names, new Name("A"), "6100");
    assertRefused(() -> names.decode(HEX.parseHex("4100")), "constructor changes");
    assertRefused(() -> names.decode(HEX.parseHex("00")), "no name");
  }

  @Test
  void shapesEndWhereEachPartDoes() {
    assertThat(edges.prefixShapes())
        .map(PrefixShape::toString)
        .containsExactly(
            "length(8)", "length(8)+through(0x00,1)", "length(8)+through(0x00,1)+length(8)");
  }

  @Test
  void everyKeyOfUpTo64PartsHasAllItsShapes() {
    for (Codec<?> part : PART_CODECS) {
      List<Codec<?>> parts = new ArrayList<>(Collections.nCopies(64, part));
      assertThat(Codec.tuple(parts.toArray(Codec<?>[]::new)).prefixShapes()).hasSize(64);
      parts.add(part);
      assertRefused(() -> Codec.tuple(parts.toArray(Codec<?>[]::new)), "from 1 to 64 parts");
    }
  }

  @Test
  void integerMayStandForALongButNotTheReverse() {
    assertThat(edges.prefix(-42, "likes")).isEqualTo(edges.prefix(-42L, "likes"));
    assertRefused(
        () -> Codec.record(Boxed.class).prefix(1L),
        "Part \"small\" of Boxed(int, long) must be of type int, but is of type Long");
  }

  @Test
  @SuppressWarnings("NullAway")
  void wrongPartsAreRefusedByName() {
    Codec<List<?>> tuples = Codec.tuple(Codec.uuid(), Codec.bytes());
    UUID id = new UUID(1, 2);
    assertRefused(
        () -> edges.encode(new Edge(1, null, 2)), "\"label\" of Edge(long, String, long)");
    assertRefused(() -> Codec.record(Boxed.class).encode(new Boxed(1, null)), "but is null");
    assertRefused(() -> edges.encode(new Edge(1, "\uD83D", 2)), "unpaired surrogate");
    assertRefused(() -> edges.prefix(1.0), "is of type Double");
    assertRefused(() -> edges.prefix(1L, new byte[0]), "is of type byte[]");
    assertRefused(edges::prefix, "from 1 to 3 parts, not 0");
    assertRefused(() -> edges.prefix(1L, "a", 2L, 3L), "from 1 to 3 parts, not 4");
    assertRefused(() -> tuples.encode(List.of(id)), "needs 2 parts, not 1");
    assertRefused(() -> tuples.encode(List.of(id, "a")), "Part 2 of tuple(UUID, byte[])");
    assertRefused(() -> tuples.encode(List.of("a", new byte[0])), "must be of type UUID");
  }

  @Test
  void typesWithNoStoredFormAreRefused() {
    record Shift(long worker, DayOfWeek day) {}
    record Nothing() {}
    assertRefused(() -> Codec.record(Shift.class), "Part \"day\" of Shift has the type DayOfWeek");
    assertRefused(() -> Codec.record(Nothing.class), "from 1 to 64 parts");
    assertRefused(() -> Codec.record(Record.class), "not a record class");
    assertRefused(() -> Codec.tuple(Codec.utf8(), Codec.counter()), "Part 2 of a tuple must be");
    assertRefused(() -> Codec.tuple(edges), "Part 1 of a tuple must be");
  }

  @Test
  void encodingARecordAllocatesOnlyItsBytes() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    Edge edge = new Edge(1L << 40, "likes", 1L << 41);
    int keys = 10_000;
    long allocated = 0;
    // The first round links the method handles.
    for (int round = 0; round < 2; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < keys; i++) {
        edges.encode(edge);
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    // An array of 22 bytes takes 40 with its header, and one box would add at least 16.
    assertThat(allocated / keys).isLessThan(56);
  }
}
