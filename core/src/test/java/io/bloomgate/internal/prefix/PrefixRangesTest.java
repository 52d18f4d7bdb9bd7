package io.bloomgate.internal.prefix;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.PrefixShape;
import io.bloomgate.internal.segment.KeySource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Checks the arithmetic of prefixes against all short keys of an alphabet with both its ends. */
class PrefixRangesTest {
  private static final byte[] ALPHABET = {0, 1, (byte) 0xfe, (byte) 0xff};
  private static final List<PrefixShape> SHAPES =
      List.of(
          PrefixShape.length(1),
          PrefixShape.length(3),
          PrefixShape.through(0, 1),
          PrefixShape.through(0xff, 2),
          PrefixShape.length(1).then(PrefixShape.through(1, 1)));

  private final Random random = new Random(Long.getLong("bloomgate.seed", 1));

  private static NavigableSet<byte[]> keysUpTo(int length) {
    NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
    keys.add(new byte[0]);
    for (int i = 0; i < length; i++) {
      for (byte[] key : List.copyOf(keys)) {
        for (byte last : ALPHABET) {
          byte[] longer = Arrays.copyOf(key, key.length + 1);
          longer[key.length] = last;
          keys.add(longer);
        }
      }
    }
    return keys;
  }

  private static NavigableSet<byte[]> range(NavigableSet<byte[]> keys, byte[] from, byte[] to) {
    return to == null ? keys.tailSet(from, true) : keys.subSet(from, true, to, false);
  }

  private static boolean startsWith(byte[] key, byte[] prefix, int length) {
    return key.length >= length && Arrays.equals(key, 0, length, prefix, 0, length);
  }

  @Test
  void rangeOfAPrefixHasJustTheKeysThatStartWithIt() {
    NavigableSet<byte[]> keys = keysUpTo(4);
    for (byte[] prefix : keysUpTo(3)) {
      assertThat(List.copyOf(range(keys, prefix, Prefixes.end(prefix))))
          .isEqualTo(keys.stream().filter(key -> startsWith(key, prefix, prefix.length)).toList());
      assertThat(Prefixes.sharedLength(prefix, Prefixes.end(prefix))).isEqualTo(prefix.length);
    }
  }

  @Test
  void everyKeyInARangeHasItsSharedPrefix() {
    NavigableSet<byte[]> keys = keysUpTo(4);
    NavigableSet<byte[]> bounds = keysUpTo(3);
    for (byte[] from : bounds) {
      List<byte[]> ends = new ArrayList<>(bounds.tailSet(from));
      ends.add(null);
      for (byte[] to : ends) {
        int length = Prefixes.sharedLength(from, to);
        assertThat(range(keys, from, to).stream().allMatch(key -> startsWith(key, from, length)))
            .as(() -> Arrays.toString(from) + " to " + Arrays.toString(to))
            .isTrue();
      }
    }
  }

  @Test
  void scanGivesEachPrefixInRangeOnceHoweverItIsSliced() throws Exception {
    List<byte[]> all = List.copyOf(keysUpTo(5));
    for (int round = 0; round < 500; round++) {
      PrefixShape shape = SHAPES.get(round % SHAPES.size());
      double density = random.nextDouble();
      NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
      all.stream().filter(key -> random.nextDouble() < density).forEach(keys::add);
      NavigableSet<byte[]> prefixes = new TreeSet<>(Arrays::compareUnsigned);
      keys.forEach(key -> prefixes.add(Arrays.copyOf(key, shape.prefixLength(key, key.length))));
      prefixes.remove(new byte[0]);
      int first = random.nextBoolean() ? 0 : random.nextInt(all.size());
      byte[] to = random.nextBoolean() ? null : all.get(random.nextInt(first, all.size()));

      KeySource source =
          (start, end, sink) -> {
            for (byte[] key : range(keys, start, end)) {
              if (!sink.accept(Arrays.copyOf(key, key.length + 1), key.length)) {
                return;
              }
            }
          };
      SlicingSink sink = new SlicingSink();
      for (sink.resumeAt = all.get(first); sink.resumeAt != null; ) {
        byte[] from = sink.resumeAt;
        sink.resumeAt = null;
        new PrefixSource(source, shape).scan(from, to, sink);
      }
      assertThat(sink.taken)
          .as("round %d", round)
          .containsExactlyElementsOf(range(prefixes, all.get(first), to));
    }
  }

  /** Stops by chance, and notes where to go on as upkeep does. */
  private final class SlicingSink implements KeySource.Sink {
    final List<byte[]> taken = new ArrayList<>();
    byte[] resumeAt;

    @Override
    public boolean accept(byte[] key, int length) {
      taken.add(Arrays.copyOf(key, length));
      return pass(key, length);
    }

    @Override
    public boolean pass(byte[] key, int length) {
      assertThat(resumeAt).as("a key after the stop").isNull();
      if (random.nextInt(8) == 0) {
        resumeAt = Arrays.copyOf(Arrays.copyOf(key, length), length + 1);
      }
      return resumeAt == null;
    }

    @Override
    public boolean acceptHash(long hash) {
      throw new AssertionError();
    }

    @Override
    public void countKey(int length) {}

    @Override
    public void countBytes(long bytes) {}
  }
}
