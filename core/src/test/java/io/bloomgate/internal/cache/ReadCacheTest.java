package io.bloomgate.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ReadCacheTest {
  private static final long HASH = 1;
  private final ReadCache<byte[]> cache = new ReadCache<>(1 << 20, value -> value.length);

  /** All these entries have one hash, and the same bytes once value and key are put end to end. */
  @Test
  void entriesThatDifferOnlyInWhereTheKeyStartsAreToldApart() {
    byte[] bytes = {1, 2, 3};
    for (int split = 0; split <= bytes.length; split++) {
      byte[] key = Arrays.copyOfRange(bytes, split, bytes.length);
      cache.put(key, HASH, cache.state(HASH), Arrays.copyOf(bytes, split));
    }
    for (int split = 0; split <= bytes.length; split++) {
      CacheEntry<byte[]> hit = cache.get(Arrays.copyOfRange(bytes, split, bytes.length), HASH);
      assertThat(hit.isPresent()).isTrue();
      assertThat(hit.value()).isEqualTo(Arrays.copyOf(bytes, split));
    }
  }

  @Test
  void entryFromBeforeAWriteToAllIsIgnoredAndCanBeReplaced() {
    byte[] key = {1};
    cache.put(key, HASH, cache.state(HASH), new byte[] {2});
    cache.beginWriteToAll();
    cache.endWriteToAll();
    assertThat(cache.get(key, HASH)).isNull();

    cache.put(key, HASH, cache.state(HASH), null);
    assertThat(cache.get(key, HASH).isPresent()).isFalse();
  }
}
