package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import io.bloomgate.PrefixShape;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * Keys in groups that share a prefix, with an absent prefix between each two groups.
 *
 * <p>The sizes of the groups repeat in a cycle: a hundred runs, each of nine groups of 10 and one
 * of 1, and then a group of 1,000. So a prefix has about ten keys, and the groups of each size are
 * spread over the whole range. The absent key after a group's last has the absent prefix.
 *
 * <p>After its prefix a key has its number in the group, with a colon before the last digit, and
 * eight random bytes.
 */
public enum PrefixedKeys implements KeySpace {
  /** A prefix is eight random bytes. */
  FIXED,
  /** A prefix is like {@code user:kanohting:}, with a word of any length. */
  DELIMITED;

  public static final int FIXED_BYTES = 8;

  /** Two shapes of {@link #FIXED} keys: the group, and five neighbours in it. */
  public static final List<PrefixShape> TWO_SHAPES =
      List.of(
          PrefixShape.length(FIXED_BYTES),
          PrefixShape.length(FIXED_BYTES).then(PrefixShape.through(':', 1)));

  /** The keys of one cycle. With fewer, there is no group of 1,000. */
  public static final int CYCLE_KEYS = 10_100;

  private static final int CYCLE_GROUPS = 1_001;
  private static final int RUN_KEYS = 91;
  private static final int SUFFIX_BYTES = 16;

  /** A stream has as many scans as find this many entries, or as many that are empty. */
  private static final int STREAM_ENTRIES = 1_000_000;

  @Override
  public LongFunction<byte[]> keys(long positions, long seed) {
    LongFunction<byte[]> prefixes = prefixes(2 * (groupOf(positions / 2) + 1), seed);
    return position -> {
      long group = groupOf(position / 2);
      boolean afterGroup = position == 2 * firstOf(group + 1) - 1;
      long number = position - 2 * firstOf(group);
      return Bytes.concat(
          prefixes.apply(2 * group + (afterGroup ? 1 : 0)),
          ((100_000 + number / 10) + ":" + number % 10).getBytes(US_ASCII),
          Longs.toByteArray(SeededBits.bits(seed + 1, position)));
    };
  }

  private LongFunction<byte[]> prefixes(long count, long seed) {
    if (this == FIXED) {
      return new RandomKeys(FIXED_BYTES).keys(count, seed);
    }
    LongFunction<byte[]> words = KeyShape.WORDS.keys(count, seed);
    return n -> ("user:" + new String(words.apply(n), US_ASCII) + ":").getBytes(US_ASCII);
  }

  private static long groupOf(long index) {
    long inCycle = index % CYCLE_KEYS;
    long inRuns = inCycle / RUN_KEYS * 10 + inCycle % RUN_KEYS / 10;
    return index / CYCLE_KEYS * CYCLE_GROUPS + Math.min(inRuns, CYCLE_GROUPS - 1);
  }

  /** Returns the index of a group's first key. */
  private static long firstOf(long group) {
    long inCycle = group % CYCLE_GROUPS;
    return group / CYCLE_GROUPS * CYCLE_KEYS + inCycle / 10 * RUN_KEYS + inCycle % 10 * 10;
  }

  /**
   * Returns scans of distinct prefixes from all over the stored range, in random order.
   *
   * @param data a dataset of these keys
   * @param entries how many each scan finds: 0, 1, 10 or 1,000
   */
  public static LookupStream scans(Dataset data, int entries) {
    // No stored key follows the last absent prefix, so its group is left out of the empty scans.
    int[] groups =
        IntStream.range(0, (int) groupOf(entries == 0 ? data.size() - 1 : data.size()))
            .filter(group -> entries == 0 || firstOf(group + 1) - firstOf(group) == entries)
            .toArray();
    Shuffle shuffle = new Shuffle(groups.length, data.seed() + 5);
    return LookupStream.of(
        Math.min(groups.length, STREAM_ENTRIES / Math.max(1, entries)),
        step -> {
          int end = (int) firstOf(groups[shuffle.applyAsInt(step)] + 1);
          byte[] key = entries == 0 ? data.absentKey(end - 1) : data.key(end - 1);
          long answer = Answers.ABSENT;
          for (int index = end - entries; index < end; index++) {
            long value = Answers.of(data.valueBytes(), index);
            answer = Answers.withEntry(answer, data.key(index), key.length, value);
          }
          return new LookupStream.Expected(Arrays.copyOf(key, key.length - SUFFIX_BYTES), answer);
        });
  }

  @Override
  public String toString() {
    return this == FIXED ? "fixed-prefix" : "delimited-prefix";
  }
}
