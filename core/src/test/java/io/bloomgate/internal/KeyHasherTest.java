package io.bloomgate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeyHasherTest {
  private final KeyHasher hasher = new KeyHasher(1);

  @Test
  void everyBitAndTheLengthCount() {
    Set<Long> hashes = new HashSet<>();
    for (int length = 0; length <= 70; length++) {
      assertThat(hashes.add(hasher.hash(new byte[length], length))).isTrue();
      for (int bit = 0; bit < 8 * length; bit++) {
        byte[] key = new byte[length];
        key[bit / 8] = (byte) (1 << (bit % 8));
        assertThat(hashes.add(hasher.hash(key, length))).isTrue();
        byte[] longer = Arrays.copyOf(key, length + 1);
        longer[length] = -1;
        assertThat(hasher.hash(longer, length)).isEqualTo(hasher.hash(key, length));
      }
    }
  }

  /** Saved filters would give false negatives if a hash of any length changed. */
  @Test
  void hashesAreThoseOfFormatVersionOne() {
    byte[] key = new byte[300];
    long all = 0;
    for (int length = 0; length < key.length; length++) {
      all = 31 * all + hasher.hash(key, length);
      key[length] = (byte) (7 * length + 1);
    }
    assertThat(all).isEqualTo(-1750997733517625348L);
  }
}
