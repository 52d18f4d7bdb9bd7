package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.bloomgate.Codec;
import io.bloomgate.KeyPrefix;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Arguments that are null, empty, huge, unencodable, or changed after the call. */
class ArgumentsTest extends StoreFixture {
  @Test
  void nullIsRejectedByNameAndNothingIsWritten() {
    var store = own(open(directory));
    List<Runnable> calls =
        List.of(
            () -> store.get(null),
            () -> store.contains(null),
            () -> store.getAll(Arrays.asList("k", null)),
            () -> store.scanPrefix((String) null),
            () -> store.put(null, "v"),
            () -> store.put("k", null),
            () -> store.putIfAbsent("k", null),
            () -> store.delete(null),
            () -> store.containsPrefix((String) null),
            () -> store.scanPrefix((KeyPrefix<String>) null),
            () -> store.floor(null),
            () -> store.ceiling(null),
            () -> store.get("k", null),
            () -> own(store.scan()).seek(null),
            () -> store.compute("k", null),
            () -> store.batch().put("k", null),
            () -> store.write(null),
            () -> store.bulkLoad(null),
            () ->
                store.bulkLoad(Collections.singletonMap("k", (String) null).entrySet().iterator()),
            () -> store.ingest(null),
            () -> store.checkpoint(null),
            () -> store.awaitFilters(null),
            () -> store.family(null, Codec.utf8(), Codec.utf8()),
            () -> store.createFamily("new", null, Codec.utf8()),
            () -> KeyValueStore.open(null));
    for (Runnable call : calls) {
      assertThatNullPointerException()
          .isThrownBy(call::run)
          .withMessageMatching("[a-zA-Z ]+ is null");
    }
    assertThat(keysOf(store.scan())).isEmpty();
    assertThat(store.families()).containsExactly("default");
  }

  @Test
  void emptyKeyAndValueAreNotAbsent() {
    for (int life = 0; life < 2; life++) {
      try (var store = open(directory)) {
        assertThat(store.putIfAbsent("", "")).isEqualTo(life == 0);
        store.awaitFilters();
        for (int i = 0; i < 3; i++) {
          assertThat(store.contains("")).isTrue();
          assertThat(store.get("")).isEmpty();
          assertThat(store.getAll(List.of("", "absent", ""))).containsExactly("", null, "");
        }
        assertThat(keysOf(store.scanPrefix(""))).containsExactly("");
        assertThat(keysOf(store.scan("", ""))).isEmpty();
        assertThat(store.compute("", (key, old) -> old)).isEmpty();
      }
    }
  }

  @Test
  void textThatUtf8CannotHoldIsRejectedRatherThanMangled() {
    var store = own(open(directory));
    store.put("?", "question mark");
    assertThatIllegalArgumentException().isThrownBy(() -> store.get("\ud800"));
    assertThatIllegalArgumentException().isThrownBy(() -> store.put("\ud800", "v"));
    assertThatIllegalArgumentException().isThrownBy(() -> store.put("?", "\udc00"));
    assertThatIllegalArgumentException().isThrownBy(() -> family(store, "\ud800"));
    assertThat(store.get("?")).isEqualTo("question mark");

    store.family("default", Codec.utf8(), Codec.bytes()).put("binary", new byte[] {-1});
    assertThatIllegalArgumentException().isThrownBy(() -> store.get("binary"));
  }

  @Test
  void callerMayReuseEveryArray() {
    var store = own(builder().open());
    store.awaitFilters();
    byte[] key = {0};
    byte[] value = {0};
    Batch<byte[], byte[]> batch = store.batch();
    for (; key[0] < 10; key[0]++, value[0]++) {
      store.put(key, value);
    }
    for (; key[0] < 20; key[0]++, value[0]++) {
      batch.put(key, value);
    }
    store.write(batch);
    store.bulkLoad(
        IntStream.range(20, 30)
            .mapToObj(
                i -> {
                  key[0] = (byte) i;
                  return Map.entry(key, key);
                })
            .iterator());
    for (int round = 0; round < 4; round++) {
      for (key[0] = 0; key[0] < 30; key[0]++) {
        byte[] got = round % 2 == 0 ? store.get(key) : store.getAll(List.of(key)).get(0);
        assertThat(got).isEqualTo(key);
        got[0] = -1;
      }
    }
    key[0] = 5;
    try (var cursor = store.scanPrefix(key)) {
      key[0] = 6;
      assertThat(cursor.next()).isTrue();
      cursor.key()[0] = -1;
      assertThat(cursor.key()).containsExactly(5);
    }
  }

  @Test
  void getAllTakesAHundredThousandKeys() {
    var store = own(open(directory));
    store.bulkLoad(entries(0, 80_000).iterator());
    assertThat(store.getAll(keys(0, 100_000)))
        .isEqualTo(
            IntStream.range(0, 100_000).mapToObj(i -> i < 80_000 ? value(i) : null).toList());
  }

  @Test
  void keysAndValuesOfMegabytesSurviveSplitsAndReopening() {
    String prefix = "p".repeat(1 << 20);
    try (var store = open(builder().segmentKeys(2))) {
      keys(0, 6).forEach(key -> store.put(prefix + key, key + prefix));
      store.awaitFilters();
    }
    var store = own(open(builder().segmentKeys(2)));
    assertThat(keys(0, 6)).allMatch(key -> (key + prefix).equals(store.get(prefix + key)));
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void cursorOnNoEntrySaysSo() {
    var store = own(builder().open());
    store.put(bytes("k"), bytes("v"));
    var cursor = own(store.scan());
    assertThatIllegalStateException().isThrownBy(cursor::key).withMessageContaining("no entry");
    assertThat(List.of(cursor.next(), cursor.next(), cursor.next()))
        .containsExactly(true, false, false);
    assertThatIllegalStateException().isThrownBy(cursor::value).withMessageContaining("no entry");
  }

  @Test
  void unknownFamilyIsRejectedWithTheNamesThatExist() {
    var store = own(open(directory));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> store.family("typo", Codec.utf8(), Codec.utf8()))
        .withMessageContainingAll("typo", "default");
  }

  @Test
  void familyNameThatCannotBeStoredLeavesTheDatabaseUsable() {
    try (var store = open(directory)) {
      assertThatExceptionOfType(StoreException.class).isThrownBy(() -> family(store, ""));
      for (String name : List.of("nul\0nul", "\"]", " ", "#", "\\", "\r")) {
        family(store, name).put("k", name);
      }
    }
    var store = own(open(directory));
    assertThat(store.families().subList(1, 7))
        .allMatch(name -> name.equals(family(store, name).get("k")));
  }
}
