package io.bloomgate.bench.data;

import io.bloomgate.bench.harness.BenchException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Keys to look up, and the {@linkplain Answers answer} that each must get. The keys are made
 * beforehand, in the order of their use, so that fetching one costs a timed loop no cache miss.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would scatter the keys.
public record LookupStream(byte[][] keys, long[] answers) implements Serializable {

  /** A key, and the answer that it must get. */
  public record Expected(byte[] key, long answer) {}

  public static LookupStream of(int count, IntFunction<Expected> steps) {
    LookupStream lookups = new LookupStream(new byte[count][], new long[count]);
    for (int step = 0; step < count; step++) {
      Expected expected = steps.apply(step);
      lookups.keys[step] = expected.key;
      lookups.answers[step] = expected.answer;
    }
    return lookups;
  }

  /** Looks up the given keys, in their order. */
  public static LookupStream of(Dataset data, List<byte[]> keys) {
    return of(
        keys.size(),
        step -> {
          int index = data.indexOf(keys.get(step));
          return index < 0 ? new Expected(keys.get(step), Answers.ABSENT) : stored(data, index);
        });
  }

  /** Looks up keys that were stored and have been deleted. */
  public static LookupStream deleted(Dataset data, int count, IntUnaryOperator indexes) {
    return of(count, step -> new Expected(data.key(indexes.applyAsInt(step)), Answers.ABSENT));
  }

  /** Looks up all over the stored range, and repeats no key until the range is used up. */
  public static LookupStream uniform(Dataset data, int count, double absentShare) {
    int gaps = data.size() - 1;
    Shuffle shuffle = new Shuffle(gaps, data.seed() + 5 + Double.hashCode(absentShare));
    return mixed(data, count, absentShare, step -> shuffle.applyAsInt(step % gaps));
  }

  /** Looks up, at each step, either the stored key of an index or the absent key after it. */
  public static LookupStream mixed(
      Dataset data, int count, double absentShare, IntUnaryOperator indexes) {
    SplittableRandom random = new SplittableRandom(data.seed() + 6);
    return of(
        count,
        step -> {
          int index = indexes.applyAsInt(step);
          return random.nextDouble() < absentShare ? absent(data, index) : stored(data, index);
        });
  }

  /** Returns a source of any number of lookups, each batch going on where the last one ended. */
  public static IntFunction<LookupStream> endless(
      Dataset data, double absentShare, IntSupplier indexes) {
    SplittableRandom random = new SplittableRandom(data.seed() + 6);
    IntSupplier gaps = Draws.shuffled(data.size() - 1, data.seed() + 5);
    IntFunction<Expected> next =
        step ->
            random.nextDouble() < absentShare
                ? absent(data, gaps.getAsInt())
                : stored(data, indexes.getAsInt());
    return count -> of(count, next);
  }

  /** Asks for the entries just below absent keys, each of which has the key's own index. */
  public static LookupStream floors(Dataset data, int count, IntSupplier indexes) {
    return of(
        count,
        step -> {
          int index = indexes.getAsInt();
          return new Expected(data.absentKey(index), data.answer(index));
        });
  }

  private static Expected stored(Dataset data, int index) {
    return new Expected(data.key(index), data.answer(index));
  }

  private static Expected absent(Dataset data, int index) {
    return new Expected(data.absentKey(index), Answers.ABSENT);
  }

  /** Returns the lookups of absent keys, or else those of stored ones, in their order. */
  public LookupStream only(boolean absent) {
    int[] steps = IntStream.range(0, size()).filter(step -> isAbsent(step) == absent).toArray();
    return of(steps.length, i -> new Expected(keys[steps[i]], answers[steps[i]]));
  }

  public int size() {
    return keys.length;
  }

  /** Returns the size of a buffer that takes any of the values. */
  public int valueBytes() {
    return (int) (Arrays.stream(answers).reduce(0, Math::max) >> Integer.SIZE);
  }

  /** Returns how many of the steps before {@code end} look up an absent key. */
  public long absentBefore(int end) {
    return IntStream.range(0, end).filter(this::isAbsent).count();
  }

  public double absentShare() {
    return (double) absentBefore(size()) / size();
  }

  public boolean isAbsent(int step) {
    return answers[step] == Answers.ABSENT;
  }

  /** Returns the failure for a step that got the wrong answer, of which {@code found} is known. */
  public BenchException wrong(int step, boolean found) {
    String how =
        !found
            ? "is stored, but was reported absent"
            : isAbsent(step) ? "is absent, but was found" : "got a value that is not its own";
    return new BenchException("wrong answer: key %s %s", HexFormat.of().formatHex(keys[step]), how);
  }
}
