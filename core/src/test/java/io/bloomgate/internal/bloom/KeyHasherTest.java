package io.bloomgate.internal.bloom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @ValueSource(longs = {0, 1, -1, Long.MIN_VALUE, 0x0123456789ABCDEFL})
  void longHashesAsItsBytesDo(long value) {
    byte[] bytes = ByteBuffer.allocate(8).putLong(value).array();
    assertThat(hasher.hash(value)).isEqualTo(hasher.hash(bytes, 8));
  }

  /** A counter at each place in an otherwise constant key is the hardest case for a weak hash. */
  @ParameterizedTest
  @ValueSource(ints = {4, 7, 8, 9, 16, 17, 24, 33, 48, 49, 64})
  void countersAnywhereInAKeyGetTheRateOfRandomHashes(int length) {
    int keys = 40_000;
    for (int at = 0; at + 3 <= length; at++) {
      KeyHasher seeded = new KeyHasher(100L * length + at);
      BlockedBloom bits = new BlockedBloom(8, keys / 50);
      byte[] key = new byte[length];
      int passed = 0;
      for (int n = 0; n < 2 * keys; n++) {
        int counter = n < keys ? 2 * n : 2 * (n - keys) + 1;
        int ascending = at % 2;
        key[at + 2 * ascending] = (byte) counter;
        key[at + 1] = (byte) (counter >> 8);
        key[at + 2 - 2 * ascending] = (byte) (counter >> 16);
        if (n < keys) {
          bits.addExclusively(seeded.hash(key, length));
        } else if (bits.mightContain(seeded.hash(key, length))) {
          passed++;
        }
      }
      double expected = keys * Sizing.rate(512 / 50.0, 8);
      assertThat((double) passed)
          .as("at %d", at)
          .isCloseTo(expected, within(4.5 * Math.sqrt(expected)));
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
    assertThat(all).isEqualTo(4146737165491429825L);
  }
}
