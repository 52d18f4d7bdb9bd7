package io.bloomgate.kafka.bench;

import java.util.HexFormat;
import java.util.SplittableRandom;

/** Keys of 24 characters in no order, of which the first {@code keys} are stored. */
record Data(int keys) {
  static final String VALUE = "v".repeat(100);

  static String key(long index) {
    long bits = new SplittableRandom(index).nextLong();
    return HexFormat.of().toHexDigits(bits) + HexFormat.of().toHexDigits((int) index);
  }

  String present(SplittableRandom random) {
    return key(random.nextInt(keys));
  }

  String absent(SplittableRandom random) {
    return key(random.nextInt(keys, Integer.MAX_VALUE));
  }
}
