package io.bloomgate.store;

import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.rocksdb.ComparatorOptions;

/** What {@code putAllIfAbsent} and {@code compute} write, and when they write nothing. */
class ConditionalWritesTest extends StoreFixture {
  private static long sequence(KeyValueStore<?, ?> store) {
    return store.family.rocks().latestSequence();
  }

  @Test
  void firstOfEqualKeysWinsUnderACustomComparator() {
    var comparator = own(new CaseBlindComparator(own(new ComparatorOptions())));
    var store = own(open(builder().familyOptions((name, o) -> o.setComparator(comparator))));
    store.put("b", "old");
    assertThat(store.putAllIfAbsent(List.of("a", "B", "A", "c"), List.of("1", "2", "3", "4")))
        .containsExactly(true, false, false, true);
    assertThat(store.getAll(List.of("A", "b", "c"))).containsExactly("1", "old", "4");
  }

  @Test
  void badListsAreRefusedBeforeAnyWrite() {
    var store = own(open(builder()));
    List<String> two = List.of("a", "b");
    List<String> withNull = Arrays.asList("a", null);
    assertThatThrownBy(() -> store.putAllIfAbsent(two, List.of("1")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("2 keys, but 1 values");
    assertThatThrownBy(() -> store.putAllIfAbsent(withNull, two)).hasMessage("key is null");
    assertThatThrownBy(() -> store.putAllIfAbsent(two, withNull)).hasMessage("value is null");
    assertThat(keysOf(store.scan())).isEmpty();
  }

  @Test
  void computeWritesOnlyIfTheBytesChange() {
    var store = own(builder().open());
    byte[] key = {1};
    store.put(key, new byte[] {7});
    long before = sequence(store);
    assertThat(store.compute(key, (k, old) -> old)).containsExactly(7);
    assertThat(store.compute(key, (k, old) -> new byte[] {7})).containsExactly(7);
    assertThat(sequence(store)).isEqualTo(before);
    store.compute(
        key,
        (k, old) -> {
          old[0]++;
          return old;
        });
    assertThat(store.get(key)).containsExactly(8);
  }
}
