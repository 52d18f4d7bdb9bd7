package io.bloomgate.internal.segment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class RouterTest {
  private static final byte[] AWKWARD = {0, 0, 0, 1, 127, -128, -1};

  /** Keeps a start of an earlier key, so that ties, prefixes and trailing zeros are common. */
  private static byte[] relative(byte[] key, Random random) {
    int kept = random.nextBoolean() ? key.length : random.nextInt(key.length + 1);
    byte[] next = Arrays.copyOf(key, kept + random.nextInt(12));
    for (int i = kept; i < next.length; i++) {
      next[i] = AWKWARD[random.nextInt(AWKWARD.length)];
    }
    return next;
  }

  @Test
  void agreesWithASortedSet() {
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      NavigableSet<byte[]> set = new TreeSet<>(Arrays::compareUnsigned);
      byte[] key = new byte[random.nextInt(40)];
      for (int i = random.nextInt(seed % 2 == 0 ? 4 : 70); i >= 0; i--) {
        key = relative(key, random);
        set.add(key);
      }
      byte[][] boundaries = set.toArray(byte[][]::new);
      Router router = new Router(boundaries);
      for (int i = 0; i < 200; i++) {
        byte[] probe = relative(boundaries[random.nextInt(boundaries.length)], random);
        assertThat(router.route(probe))
            .as("seed %d", seed)
            .isEqualTo(set.headSet(probe, true).size());
      }
    }
  }
}
