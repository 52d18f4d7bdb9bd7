package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Stores of text with numbered entries, and the checks that several tests make on them. */
public final class TextStores {
  private TextStores() {}

  static KeyValueStore<String, String> open(Path directory) {
    return open(TestStores.builder(directory));
  }

  static KeyValueStore<String, String> open(StoreBuilder builder) {
    return builder.open(Codec.utf8(), Codec.utf8());
  }

  static KeyValueStore<String, String> family(KeyValueStore<?, ?> store, String name) {
    return store.createFamily(name, Codec.utf8(), Codec.utf8());
  }

  /** Sorts as the numbers do. */
  static String key(int number) {
    return "k" + (10_000_000 + number);
  }

  static String value(int number) {
    return "v" + number;
  }

  static List<String> keys(int from, int to) {
    return IntStream.range(from, to).mapToObj(TextStores::key).toList();
  }

  static List<Map.Entry<String, String>> entries(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> Map.entry(key(i), value(i))).toList();
  }

  static void fill(KeyValueStore<String, String> store, int from, int to) {
    Batch<String, String> batch = store.batch();
    entries(from, to).forEach(entry -> batch.put(entry.getKey(), entry.getValue()));
    store.write(batch);
  }

  static List<String> keysOf(Cursor<String, String> cursor) {
    List<String> keys = new ArrayList<>();
    try (cursor) {
      while (cursor.next()) {
        keys.add(cursor.key());
      }
    }
    return keys;
  }

  static void assertHolds(StoreReader<String, String> store, int from, int to) {
    assertThat(IntStream.range(from, to).filter(i -> !value(i).equals(store.get(key(i)))))
        .as("the entries that are missing or wrong")
        .isEmpty();
  }

  /** Checks that the filters answer nearly all lookups that fall between the numbered keys. */
  static void assertFilters(KeyValueStore<String, String> store, int from, int to) {
    GateStats before = store.stats();
    for (int i = 0; i < 1000; i++) {
      assertThat(store.get(key(from + i * (to - from) / 1000) + "-" + i)).isNull();
    }
    assertThat(store.stats().minus(before).skipped()).isGreaterThan(900);
  }

  public static void assertFails(
      StoreException.Reason reason, String words, ThrowingCallable call) {
    assertThatExceptionOfType(StoreException.class)
        .isThrownBy(call)
        .withMessageContaining(words)
        .satisfies(e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason));
  }
}
