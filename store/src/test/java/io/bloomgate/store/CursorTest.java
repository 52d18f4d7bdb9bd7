package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bloomgate.Codec;
import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.testing.Eventually;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

/** What {@link ModelTest} cannot see of cursors: their cost, their misuse and what they pin. */
class CursorTest extends StoreFixture {
  private Statistics statistics;

  private KeyValueStore<String, String> openCounting() {
    statistics = own(new Statistics());
    return own(open(builder().dbOptions(options -> options.setStatistics(statistics))));
  }

  @Test
  void newestRowUnderAPrefixTakesOneSeek() {
    var store = openCounting();
    store.bulkLoad(entries(0, 20_000).iterator());
    store.put("later", "v");
    store.awaitFilters();
    store.flush();
    Eventually.await(
        "a scan that the upkeep's own do not disturb",
        () -> {
          long seeks = statistics.getTickerCount(TickerType.NUMBER_DB_SEEK);
          try (var rows = store.scanPrefix("k").descending()) {
            assertThat(rows.next()).isTrue();
            assertThat(rows.key()).isEqualTo(key(19_999));
          }
          return statistics.getTickerCount(TickerType.NUMBER_DB_SEEK) == seeks + 1;
        });
    assertThat(statistics.getTickerCount(TickerType.BLOCK_CACHE_DATA_ADD)).isBetween(1L, 4L);
  }

  @Test
  void scansShareAnIteratorAndStillSeeEachWrite() {
    var store = openCounting();
    for (int i = 0; i < 1000; i++) {
      assertThat(store.containsPrefix(key(i))).isFalse();
      store.put(key(i), "v");
      assertThat(store.containsPrefix(key(i))).isTrue();
    }
    assertThat(statistics.getTickerCount(TickerType.NO_ITERATOR_CREATED)).isBetween(1L, 500L);
  }

  @Test
  void closedCursorSoonPinsNothing() {
    var store = openCounting();
    fill(store, 0, 10);
    for (int round = 0; round < 2; round++) {
      assertThat(keysOf(store.scan())).hasSize(10);
      Eventually.await(
          "every iterator to be freed",
          () ->
              statistics.getTickerCount(TickerType.NO_ITERATOR_DELETED)
                  == statistics.getTickerCount(TickerType.NO_ITERATOR_CREATED));
    }
  }

  @Test
  void openCursorsKeepTheirOwnBoundsAndMoments() {
    var store = own(open(directory));
    fill(store, 0, 10);
    assertThat(keysOf(store.scan(key(0), key(1)))).hasSize(1);
    var older = store.scan(key(2), key(5));
    store.deleteRange(key(3), null);
    var newer = store.scan(key(1), key(9));
    String longBound = key(1) + "x".repeat(5000);
    assertThat(keysOf(store.scan(longBound, key(9)))).containsExactly(key(2));
    assertThat(keysOf(newer)).isEqualTo(keys(1, 3));
    assertThat(keysOf(older.seek(key(0)))).isEqualTo(keys(2, 5));
  }

  @Test
  void directionCannotChangeOnTheWay() {
    var store = own(open(directory));
    fill(store, 0, 3);
    var moved = own(store.scan());
    moved.next();
    var sought = own(store.scan().seek(key(1)));
    for (var cursor : List.of(moved, sought)) {
      assertThatIllegalStateException()
          .isThrownBy(cursor::descending)
          .withMessageContaining("direction");
      assertThat(keysOf(cursor)).isEqualTo(keys(1, 3));
    }
  }

  @Test
  void streamGoesOnFromTheCursorAndClosesIt() {
    var store = own(open(directory));
    fill(store, 0, 3000);
    var cursor = store.scan();
    cursor.next();
    try (var rest = cursor.stream()) {
      assertThat(rest.parallel().toList()).isEqualTo(entries(1, 3000));
    }
    assertThatIllegalStateException().isThrownBy(cursor::next).withMessageContaining("closed");
  }

  @Test
  void keyOnlyScanDecodesNoValue() {
    var store = own(open(directory));
    store.family("default", Codec.utf8(), Codec.bytes()).put("not text", new byte[] {-1});
    try (var keys = store.scan().keys()) {
      assertThat(keys.toList()).containsExactly("not text");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bufferThatCannotTakeTheBytesIsRefusedAndKeepsItsPosition(boolean direct) {
    var store = own(open(directory));
    // The longer one fits neither the buffer for direct keys nor that for small values.
    for (String text : List.of("short", "long".repeat(500))) {
      store.put(text, text);
      var cursor = own(store.scanPrefix(text));
      cursor.next();
      ToIntFunction<ByteBuffer> get = buffer -> store.get(text, buffer);
      int length = text.length();
      // The later gets come from the cache.
      for (var read :
          List.<ToIntFunction<ByteBuffer>>of(cursor::key, cursor::value, get, get, get)) {
        ByteBuffer buffer =
            direct ? ByteBuffer.allocateDirect(length + 2) : ByteBuffer.allocate(length + 2);
        for (int room : List.of(length - 1, 0)) {
          buffer.limit(2 + room).position(2);
          assertThatExceptionOfType(BufferOverflowException.class)
              .isThrownBy(() -> read.applyAsInt(buffer))
              .withMessageContaining(length + " are needed");
          assertThat(List.of(buffer.position(), buffer.remaining())).containsExactly(2, room);
          assertThat(buffer.duplicate().clear().get(length + 1)).isZero();
        }
        buffer.clear().position(2);
        assertThatExceptionOfType(ReadOnlyBufferException.class)
            .isThrownBy(() -> read.applyAsInt(buffer.asReadOnlyBuffer()));
        assertThat(read.applyAsInt(buffer)).isEqualTo(length);
        assertThat(buffer.flip().position(2)).isEqualTo(ByteBuffer.wrap(bytes(text)));
      }
    }
  }

  @Test
  void cursorThatIsKnownToBeEmptyActsAsAnyEmptyOne() {
    var store = own(open(directory));
    List<Cursor<String, String>> leftOpen = List.of(store.scan(), new Cursor<>(store, null));
    for (var cursor : List.of(store.scan(), new Cursor<>(store, null))) {
      assertThat(cursor.descending().next()).isFalse();
      assertThat(cursor.seek("k").keys().toList()).isEmpty();
      assertThatIllegalStateException()
          .isThrownBy(cursor::ascending)
          .withMessageContaining("direction");
      assertThatIllegalStateException().isThrownBy(cursor::key).withMessageContaining("no entry");
      cursor.close();
      assertThatIllegalStateException()
          .isThrownBy(cursor::next)
          .withMessage("The cursor is closed");
    }
    store.close();
    for (var cursor : leftOpen) {
      assertThatIllegalStateException()
          .isThrownBy(cursor::next)
          .withMessageMatching("The store .* is closed");
    }
  }

  @Test
  void listenerHearsOnlyOfTheFirstMove() {
    var store = own(open(directory));
    store.put("a", "v");
    List<String> heard = new ArrayList<>();
    for (String from : List.of("a", "b", "seek")) {
      var cursor =
          store
              .family
              .backend()
              .scan(
                  ReadView.LATEST,
                  bytes(from),
                  null,
                  (found, sought, nanos) ->
                      heard.add(sought + (found ? " found " + nanos : " empty")));
      if (from.equals("seek")) {
        cursor.seek(bytes("z"));
      }
      cursor.next();
      cursor.next();
      cursor.release();
    }
    assertThat(heard).containsExactly("false found 0", "false empty", "true empty");
  }
}
