package io.bloomgate.bench.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrefixedKeysTest {
  private static final byte[] AFTER_ANY_SUFFIX = {(byte) 0xff};

  @ParameterizedTest
  @EnumSource
  void storedAndAbsentKeysAlternateInAscendingOrder(PrefixedKeys keys) {
    Dataset data = new Dataset(keys, 2 * PrefixedKeys.CYCLE_KEYS + 5, 4, 7);

    assertThat(
            IntStream.range(1, data.size())
                .filter(
                    i ->
                        Arrays.compareUnsigned(data.key(i - 1), data.absentKey(i - 1)) >= 0
                            || Arrays.compareUnsigned(data.absentKey(i - 1), data.key(i)) >= 0))
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void scansAreOfDistinctPrefixesWithinTheStoredRangeAndFindWhatTheyShould(PrefixedKeys keys) {
    Dataset data = new Dataset(keys, 2 * PrefixedKeys.CYCLE_KEYS, 4, 7);
    NavigableSet<byte[]> stored = new TreeSet<>(Arrays::compareUnsigned);
    IntStream.range(0, data.size()).mapToObj(data::key).forEach(stored::add);

    for (int[] entriesAndScans : new int[][] {{0, 2_001}, {1, 200}, {10, 1_800}, {1_000, 2}}) {
      int entries = entriesAndScans[0];
      NavigableSet<byte[]> prefixes = new TreeSet<>(Arrays::compareUnsigned);
      prefixes.addAll(Arrays.asList(PrefixedKeys.scans(data, entries).keys()));

      assertThat(prefixes)
          .hasSize(entriesAndScans[1])
          .allMatch(
              prefix ->
                  stored.subSet(prefix, Bytes.concat(prefix, AFTER_ANY_SUFFIX)).size() == entries)
          .allMatch(
              prefix ->
                  entries > 0 || (stored.lower(prefix) != null && stored.higher(prefix) != null));
    }
  }
}
