package io.bloomgate.bench.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LookupStreamTest {
  private final Dataset data = new Dataset(KeyShape.WORDS, 1_000, 20, 1);

  @Test
  void absentKeysAreDistinctAndInsideTheStoredRange() {
    LookupStream lookups = LookupStream.uniform(data, 999, 1);
    List<byte[]> keys =
        IntStream.range(0, lookups.size()).mapToObj(i -> lookups.keys()[i]).toList();
    TreeSet<byte[]> sorted = new TreeSet<>(Arrays::compareUnsigned);
    sorted.addAll(keys);

    assertThat(sorted.subSet(data.key(0), false, data.key(999), false)).hasSize(999);
  }

  @Test
  void theShareOfAbsentKeysIsTheOneAskedFor() {
    assertThat(LookupStream.uniform(data, 10_000, 0.3).absentBefore(10_000))
        .isBetween(2_800L, 3_200L);
    assertThat(LookupStream.uniform(data, 10_000, 0).absentBefore(10_000)).isZero();
  }
}
