package io.bloomgate.store;

import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import io.bloomgate.Codec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class MapViewTest extends StoreFixture {
  @TestFactory
  DynamicNode keepsTheContractOfAConcurrentMap() {
    var store = own(open(directory));
    TestStringMapGenerator maps =
        new TestStringMapGenerator() {
          private int made;

          @Override
          protected Map<String, String> create(Map.Entry<String, String>[] entries) {
            Map<String, String> map = store.asMap();
            map.clear();
            // Scans slow down as old versions pile up.
            if (++made % 500 == 0) {
              store.compact();
            }
            Arrays.stream(entries).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
            return map;
          }

          @Override
          public List<Map.Entry<String, String>> order(List<Map.Entry<String, String>> entries) {
            return entries.stream().sorted(Map.Entry.comparingByKey()).toList();
          }
        };
    return toNode(
        ConcurrentMapTestSuiteBuilder.using(maps)
            .named("asMap")
            .withFeatures(
                MapFeature.GENERAL_PURPOSE,
                CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                CollectionFeature.KNOWN_ORDER,
                CollectionSize.ANY)
            .createTestSuite());
  }

  private static DynamicNode toNode(junit.framework.Test test) {
    return test instanceof TestSuite suite
        ? dynamicContainer(
            suite.getName(), Collections.list(suite.tests()).stream().map(MapViewTest::toNode))
        : dynamicTest(test.toString(), ((TestCase) test)::runBare);
  }

  @Test
  void iteratorCrossesPagesWhileItRemoves() {
    var store = own(open(directory));
    fill(store, 0, 2000);
    assertThat(List.copyOf(store.asMap().entrySet())).isEqualTo(entries(0, 2000));
    store.asMap().keySet().removeIf(key -> key.compareTo(key(1500)) < 0);
    assertThat(keysOf(store.scan())).isEqualTo(keys(1500, 2000));
  }

  @Test
  void arraysAreComparedByTheirBytes() {
    var map = own(TestStores.builder(directory).open()).asMap();
    map.put(new byte[] {1}, new byte[0]);
    assertThat(map.replace(new byte[] {1}, new byte[0], new byte[] {2})).isTrue();
    assertThat(map.containsValue(new byte[] {2})).isTrue();
    assertThat(map.values().contains(new byte[] {2})).isTrue();
    assertThat(map.values().remove(new byte[] {2})).isTrue();
    assertThat(map.isEmpty()).isTrue();
  }

  @Test
  void removeAllGoesByTheGivenKeysBytes() {
    var map = own(TestStores.builder(directory).open()).asMap();
    map.put(new byte[] {1}, new byte[] {2});
    assertThat(map.keySet().removeAll(List.of(new byte[] {1}, new byte[] {3}))).isTrue();
    assertThat(map.isEmpty()).isTrue();

    map.put(new byte[] {1}, new byte[] {2});
    assertThat(map.entrySet().removeAll(List.of(Map.entry(new byte[] {1}, new byte[] {2}))))
        .isTrue();
    assertThat(map.isEmpty()).isTrue();
  }

  @Test
  void keysAreListedAndClearedWithoutDecodingValues() {
    var store = own(open(directory));
    var raw = store.family("default", Codec.utf8(), Codec.bytes());
    List.of("a", "b").forEach(key -> raw.put(key, new byte[] {-1}));

    assertThat(List.copyOf(store.asMap().keySet())).containsExactly("a", "b");
    assertThat(store.asMap().keySet().remove("a")).isTrue();
    store.asMap().clear();

    assertThat(keysOf(store.scan())).isEmpty();
  }

  @Test
  void removeIfSparesAnEntryThatChangedAfterItWasTested() {
    var store = own(open(directory));
    fill(store, 0, 2);
    store
        .asMap()
        .values()
        .removeIf(value -> store.asMap().put(key(1), "fresh") != null && value.startsWith("v"));
    assertThat(store.getAll(keys(0, 2))).containsExactly(null, "fresh");
    store.asMap().entrySet().removeIf(entry -> store.asMap().put(key(1), "fresher") != null);
    assertThat(store.get(key(1))).isEqualTo("fresher");
  }
}
