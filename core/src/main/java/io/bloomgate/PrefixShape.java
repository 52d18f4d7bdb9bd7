package io.bloomgate;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A rule that takes a prefix from an encoded key, such as its first 8 bytes, or everything through
 * its second colon. A key that is too short for the rule has no prefix of that shape.
 *
 * <p>A shape looks at no byte after the prefix. So all keys that start with one prefix have that
 * very prefix, and prefixes sort as their keys do. Immutable.
 */
public final class PrefixShape {
  /** The most bytes that {@link #length} takes. */
  public static final int MAX_LENGTH = 1024;

  private static final int MAX_STEPS = 64;
  private static final Pattern TERM =
      Pattern.compile(
          "\\G(?:^|(?<!^)\\+)(?:length\\((\\d{1,9})\\)"
              + "|through\\((?:'(\\p{Graph})'|0x(\\p{XDigit}{2})), ?(\\d{1,9})\\))");

  /**
   * A positive step takes that many bytes. Any other takes all through the next byte {@code ~step}.
   */
  private final int[] steps;

  private PrefixShape(int... steps) {
    this.steps = steps;
  }

  /** The first {@code bytes} bytes, from 1 to 1,024. */
  public static PrefixShape length(int bytes) {
    return new PrefixShape(requireWithin(bytes, 1, MAX_LENGTH, "length"));
  }

  /**
   * Everything up to and including the {@code count}-th {@code delimiter}, an ASCII character.
   *
   * @param count from 1 to 64
   */
  public static PrefixShape through(char delimiter, int count) {
    if (delimiter > 0x7f) {
      throw new IllegalArgumentException(
          "A prefix shape's delimiter is one byte, but '"
              + delimiter
              + "' takes several in UTF-8; give the last of them as a number");
    }
    return through((int) delimiter, count);
  }

  /** As the other, for any byte of the encoded key, from 0 to 255. */
  public static PrefixShape through(int delimiter, int count) {
    int[] steps = new int[requireWithin(count, 1, MAX_STEPS, "count of delimiters")];
    Arrays.fill(steps, ~requireWithin(delimiter, 0, 255, "delimiter, as one byte,"));
    return new PrefixShape(steps);
  }

  /**
   * This shape, and then {@code next} from where it ends. Together they may have 64 delimiters and
   * lengths.
   */
  public PrefixShape then(PrefixShape next) {
    int[] more = requireNonNull(next, "next is null").steps;
    int last = steps.length - 1;
    boolean joins = steps[last] > 0 && more[0] > 0;
    int start = joins ? last : steps.length;
    int[] all =
        Arrays.copyOf(
            steps,
            requireWithin(start + more.length, 1, MAX_STEPS, "count of delimiters and lengths"));
    System.arraycopy(more, 0, all, start, more.length);
    if (joins) {
      all[last] = requireWithin(steps[last] + more[0], 1, MAX_LENGTH, "length");
    }
    return new PrefixShape(all);
  }

  /**
   * Reads what {@link #toString} gives.
   *
   * @throws IllegalArgumentException if the text is no shape
   */
  public static PrefixShape parse(String text) {
    Matcher term = TERM.matcher(requireNonNull(text, "text is null"));
    PrefixShape shape = null;
    while (term.find()) {
      PrefixShape next =
          term.group(1) != null
              ? length(Integer.parseInt(term.group(1)))
              : through(
                  term.group(2) != null
                      ? term.group(2).charAt(0)
                      : Integer.parseInt(term.group(3), 16),
                  Integer.parseInt(term.group(4)));
      shape = shape == null ? next : shape.then(next);
      if (term.end() == text.length()) {
        return shape;
      }
    }
    throw new IllegalArgumentException(
        "\"" + text + "\" is no prefix shape, such as length(8) or length(4)+through(':',2)");
  }

  private static int requireWithin(int value, int least, int most, String what) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "A prefix shape's " + what + " must be from " + least + " to " + most + ", not " + value);
    }
    return value;
  }

  /**
   * Returns the length of the prefix of the key that is the first {@code keyLength} bytes of {@code
   * key}, or 0 if it has none.
   */
  public int prefixLength(byte[] key, int keyLength) {
    int end = 0;
    for (int step : steps) {
      if (step > 0) {
        end += step;
      } else {
        while (end < keyLength && key[end] != (byte) ~step) {
          end++;
        }
        end++;
      }
    }
    return end <= keyLength ? end : 0;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof PrefixShape shape && Arrays.equals(steps, shape.steps);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(steps);
  }

  /**
   * Returns the calls that make this shape, joined by plus signs, such as {@code length(8)} or
   * {@code length(4)+through(':',2)}. Saved filters store this text.
   */
  @Override
  public String toString() {
    List<String> terms = new ArrayList<>();
    int count = 0;
    for (int i = 0; i < steps.length; i++) {
      int step = steps[i];
      count++;
      if (step > 0) {
        terms.add("length(" + step + ")");
        count = 0;
      } else if (i + 1 == steps.length || steps[i + 1] != step) {
        boolean visible = ~step > ' ' && ~step < 0x7f;
        terms.add(
            "through(" + String.format(visible ? "'%c'" : "0x%02x", ~step) + "," + count + ")");
        count = 0;
      }
    }
    return String.join("+", terms);
  }
}
