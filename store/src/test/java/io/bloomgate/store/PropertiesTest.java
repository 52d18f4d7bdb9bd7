package io.bloomgate.store;

import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** RocksDB's properties, and the disk and native memory in the statistics. */
class PropertiesTest extends StoreFixture {
  @Test
  void propertiesAndSizesAreThoseOfTheFamily() {
    var store = own(open(builder()));
    var other = family(store, "other");
    fill(other, 0, 5000);
    assertThat(other.stats().nativeBytes()).isGreaterThan(store.stats().nativeBytes());
    store.flush();
    assertThat(other.longProperty("rocksdb.estimate-num-keys")).isEqualTo(5000);
    assertThat(other.longProperty("rocksdb.num-files-at-level0")).isEqualTo(1);
    assertThat(other.property("rocksdb.stats")).contains("[other]");
    assertThat(other.mapProperty("rocksdb.cfstats")).containsKey("compaction.L0.NumFiles");
    assertThat(other.stats().diskBytes())
        .isEqualTo(other.longProperty("rocksdb.live-sst-files-size"))
        .isPositive();
    assertThat(store.stats().diskBytes()).isZero();

    store.close();
    assertThat(other.stats().diskBytes()).isZero();
    assertThatThrownBy(() -> other.property("rocksdb.stats")).hasMessageContaining("is closed");
  }

  @Test
  void wrongNameOrFormIsAnError() {
    var store = own(open(builder()));
    assertThatThrownBy(() -> store.property("rocksdb.typo"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("no property \"rocksdb.typo\"");
    assertThatThrownBy(() -> store.longProperty("rocksdb.stats"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("not a number");
    assertThatThrownBy(() -> store.mapProperty("rocksdb.estimate-num-keys"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("no map property");
  }
}
