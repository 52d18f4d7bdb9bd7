package io.bloomgate.bench.data;

import io.bloomgate.bench.harness.BenchException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keys to look up, and the answer that each must get. The keys are made beforehand, in the order of
 * their use, so that fetching and checking one costs a timed loop no cache miss.
 */
public final class Lookups implements Serializable {
  private static final long serialVersionUID = 1;
  private static final long ABSENT = -1;

  /** A filter has a cache line for about 50 keys, so a tenth as many lookups touch nearly all. */
  private static final int KEYS_A_LOOKUP = 10;

  private static final int MIN_LENGTH = 1_000_000;

  private final byte[][] keys;

  /** The length of each value and, in the low half, its first four bytes. */
  private final long[] answers;

  private final int valueBytes;

  private Lookups(Dataset data, int count) {
    this(count, data.valueBytes());
  }

  private Lookups(int count, int valueBytes) {
    keys = new byte[count][];
    answers = new long[count];
    this.valueBytes = valueBytes;
  }

  /** Looks up stored keys: at each step, the one whose index {@code indexes} gives. */
  public static Lookups present(Dataset data, int count, IntUnaryOperator indexes) {
    return mixed(data, count, 0, indexes);
  }

  /** Looks up the absent keys that follow the stored ones that {@code indexes} gives. */
  public static Lookups absent(Dataset data, int count, IntUnaryOperator indexes) {
    return mixed(data, count, 1, indexes);
  }

  /** Looks up keys that were stored and have been deleted. */
  public static Lookups deleted(Dataset data, int count, IntUnaryOperator indexes) {
    Lookups lookups = new Lookups(data, count);
    for (int step = 0; step < count; step++) {
      lookups.keys[step] = data.key(indexes.applyAsInt(step));
      lookups.answers[step] = ABSENT;
    }
    return lookups;
  }

  /** Looks up the given keys, in their order. */
  public static Lookups of(Dataset data, List<byte[]> keys) {
    Lookups lookups = new Lookups(data, keys.size());
    for (int step = 0; step < keys.size(); step++) {
      int index = data.indexOf(keys.get(step));
      lookups.keys[step] = keys.get(step);
      lookups.answers[step] = index < 0 ? ABSENT : answer(data.valueBytes(), index);
    }
    return lookups;
  }

  /** Looks up all over the stored range, and repeats no key until the range is used up. */
  public static Lookups uniform(Dataset data, int count, double absentShare) {
    int gaps = data.size() - 1;
    Shuffle shuffle = new Shuffle(gaps, data.seed() + 5 + Double.hashCode(absentShare));
    return mixed(data, count, absentShare, step -> shuffle.applyAsInt(step % gaps));
  }

  /** Looks up, at each step, either the stored key of an index or the absent key after it. */
  public static Lookups mixed(
      Dataset data, int count, double absentShare, IntUnaryOperator indexes) {
    SplittableRandom random = new SplittableRandom(data.seed() + 6);
    return mixed(data, count, () -> random.nextDouble() < absentShare, indexes, indexes);
  }

  /** Returns a source of any number of lookups, each batch going on where the last one ended. */
  public static IntFunction<Lookups> endless(Dataset data, double absentShare, IntSupplier stored) {
    SplittableRandom random = new SplittableRandom(data.seed() + 6);
    IntSupplier gaps = Draws.shuffled(data.size() - 1, data.seed() + 5);
    return count ->
        mixed(
            data,
            count,
            () -> random.nextDouble() < absentShare,
            step -> stored.getAsInt(),
            step -> gaps.getAsInt());
  }

  /** A key, and what a database that was not generated gave for it. */
  public static final class Known implements Serializable {
    private static final long serialVersionUID = 1;

    private final byte[] key;
    private final long answer;

    /** Takes null for "absent". */
    public Known(byte[] key, byte @Nullable [] value) {
      this.key = key;
      this.answer = value == null ? ABSENT : answer(value, value.length);
    }

    public byte[] key() {
      return key;
    }
  }

  /** Looks up the given keys, in their order. */
  public static Lookups of(List<Known> known) {
    long longest =
        known.stream().mapToLong(each -> each.answer >> Integer.SIZE).reduce(0, Math::max);
    Lookups lookups = new Lookups(known.size(), (int) longest);
    for (int step = 0; step < known.size(); step++) {
      lookups.keys[step] = known.get(step).key.clone();
      lookups.answers[step] = known.get(step).answer;
    }
    return lookups;
  }

  private static Lookups mixed(
      Dataset data,
      int count,
      BooleanSupplier isAbsent,
      IntUnaryOperator stored,
      IntUnaryOperator gaps) {
    Lookups lookups = new Lookups(data, count);
    for (int step = 0; step < count; step++) {
      boolean absent = isAbsent.getAsBoolean();
      int index = (absent ? gaps : stored).applyAsInt(step);
      lookups.keys[step] = absent ? data.absentKey(index) : data.key(index);
      lookups.answers[step] = absent ? ABSENT : answer(data.valueBytes(), index);
    }
    return lookups;
  }

  /** Returns how long a stream that is repeated must be, not to flatter a filter of this size. */
  public static int lengthFor(long storedKeys) {
    return (int) Math.min(storedKeys - 1, Math.max(MIN_LENGTH, storedKeys / KEYS_A_LOOKUP));
  }

  public int size() {
    return keys.length;
  }

  /** Returns the size of the longest value. */
  public int valueBytes() {
    return valueBytes;
  }

  /** Returns how many of the steps before {@code end} look up an absent key. */
  public long absentBefore(int end) {
    return Arrays.stream(answers, 0, end).filter(answer -> answer == ABSENT).count();
  }

  public double absentShare() {
    return (double) absentBefore(size()) / size();
  }

  public byte[] key(int step) {
    return keys[step];
  }

  public boolean isAbsent(int step) {
    return answers[step] == ABSENT;
  }

  /** Throws unless {@code value}, null for "absent", is the answer to this step. */
  public void check(int step, byte @Nullable [] value) {
    if (value == null) {
      checkAbsent(step);
    } else {
      checkFound(step, value, value.length);
    }
  }

  /** Throws unless the key of this step is stored just if {@code found}. */
  public void checkPresence(int step, boolean found) {
    if (found == isAbsent(step)) {
      throw wrong(step, found ? "is absent, but was found" : "is stored, but was reported absent");
    }
  }

  /** Throws unless the key of this step is absent. */
  public void checkAbsent(int step) {
    checkPresence(step, false);
  }

  /** Throws unless {@code buffer} starts with the value of this step, {@code length} long. */
  public void checkFound(int step, byte[] buffer, int length) {
    checkPresence(step, true);
    if (answer(buffer, length) != answers[step]) {
      throw wrong(step, "got a value that is not its own");
    }
  }

  private static long answer(byte[] value, int length) {
    boolean isShort = length < Integer.BYTES;
    return answer(
        length,
        Dataset.indexIn(
            isShort ? Arrays.copyOf(Arrays.copyOf(value, length), Integer.BYTES) : value));
  }

  private static long answer(int length, int start) {
    return (long) length << Integer.SIZE | Integer.toUnsignedLong(start);
  }

  private BenchException wrong(int step, String how) {
    return new BenchException("wrong answer: key %s %s", HexFormat.of().formatHex(keys[step]), how);
  }
}
