package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DatasetTest {
  @ParameterizedTest
  @EnumSource
  void storedAndAbsentKeysAlternateInStrictlyAscendingOrder(KeyShape shape) {
    for (int size : new int[] {2, 101, 20_000, 2_000_000_000}) {
      Dataset data = new Dataset(shape, size, 4, 7);
      int window = Math.min(size, 20_000);
      for (int from : IntStream.of(0, (size - window) / 2, size - window).distinct().toArray()) {
        List<byte[]> keys = new ArrayList<>();
        for (int index = from; index < from + window; index++) {
          keys.add(data.key(index));
          keys.add(data.absentKey(index));
        }
        assertThat(
                IntStream.range(1, keys.size())
                    .filter(i -> Arrays.compareUnsigned(keys.get(i - 1), keys.get(i)) >= 0))
            .as("keys out of order among %s, from %s", size, from)
            .isEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = "SEQUENTIAL", mode = EnumSource.Mode.EXCLUDE)
  void theSeedDecidesTheKeys(KeyShape shape) {
    assertThat(keys(shape, 1)).isDeepEqualTo(keys(shape, 1));
    assertThat(Arrays.deepEquals(keys(shape, 1), keys(shape, 2))).isFalse();
  }

  @Test
  void uuidsAreOfVersionFour() {
    for (byte[] key : keys(KeyShape.UUID, 1)) {
      UUID uuid = UUID.fromString(new String(key, US_ASCII));
      assertThat(List.of(uuid.version(), uuid.variant())).containsExactly(4, 2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOrderVisitsEveryKeyOnce(KeyOrder order) {
    for (int size : new int[] {1, 15, 16, 17, 1_000, 4_097}) {
      assertThat(IntStream.range(0, size).map(order.over(size, 3)).sorted().toArray())
          .isEqualTo(IntStream.range(0, size).toArray());
    }
  }

  private static byte[][] keys(KeyShape shape, long seed) {
    Dataset data = new Dataset(shape, 100, 4, seed);
    return IntStream.range(0, data.size()).mapToObj(data::key).toArray(byte[][]::new);
  }
}
