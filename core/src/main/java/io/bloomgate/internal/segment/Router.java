package io.bloomgate.internal.segment;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Counts the boundaries that are at or below a key, which is the index of the key's segment.
 *
 * <p>This is a trie of seven-byte words, read as if keys ended in endless zeros. A node checks the
 * prefix that its boundaries share, and then searches the next word without a branch: the route of
 * a random key cannot be predicted. Words have seven bytes so that the sign of a subtraction
 * compares them. Only a key that ties with a boundary's word goes on to a child.
 */
final class Router {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final int WORD = 7;

  /** Deeper ties are left to a binary search, which bounds the recursion. */
  private static final int MAX_DEPTH = 8;

  private final byte[][] boundaries;
  private final int first;
  private final int end;
  private final int prefixOffset;
  private final int offset;

  // The first eight bytes of the prefix between those offsets.
  private final long headMask;
  private final long head;

  /** Each boundary's next word, padded with at least one larger word to a power of two. */
  private final long[] words;

  /** For the first of several boundaries with one word, the node that tells them apart. */
  private final @Nullable Router[] children;

  /** Takes one or more boundaries, in ascending order. */
  Router(byte[][] boundaries) {
    this(boundaries, 0, boundaries.length, 0, 0);
  }

  private Router(byte[][] boundaries, int first, int end, int prefixOffset, int depth) {
    this.boundaries = boundaries;
    this.first = first;
    this.end = end;
    this.prefixOffset = prefixOffset;

    byte[] lowest = boundaries[first];
    int longest = Arrays.stream(boundaries, first, end).mapToInt(b -> b.length).max().orElseThrow();
    int shared = end - first == 1 ? longest : Arrays.mismatch(lowest, boundaries[end - 1]);
    // A prefix costs a check, so it is no longer than it takes to fit the boundaries into the word.
    offset = Math.max(prefixOffset, Math.min(shared, longest - WORD));
    headMask = offset - prefixOffset >= 8 ? -1 : ~(-1L >>> (8 * (offset - prefixOffset)));
    byte[] padded = Arrays.copyOf(lowest, prefixOffset + 8);
    head = (long) LONG.get(padded, prefixOffset) & headMask;

    int count = end - first;
    words = new long[Math.max(4, 2 * Integer.highestOneBit(count))];
    children = new Router[count];
    Arrays.setAll(words, i -> i < count ? word(boundaries[first + i], offset) : 1L << (8 * WORD));
    for (int i = 0, tied; i < count; i += tied) {
      tied = 1;
      while (words[i + tied] == words[i]) {
        tied++;
      }
      if (tied > 1 && depth < MAX_DEPTH) {
        children[i] = new Router(boundaries, first + i, first + i + tied, offset + WORD, depth + 1);
      }
    }
  }

  /**
   * Returns the index of the key's segment. Up to eight words are searched without a loop, whose
   * set-up would cost more than its work. {@code (a - b) >>> 63} is 1 if {@code a < b}, and else 0,
   * so the sums below count the words that are smaller than the key's.
   */
  int route(byte[] key) {
    if (offset != prefixOffset && !hasPrefix(key)) {
      return search(key, first, end);
    }
    long word = word(key, offset);
    long[] w = words;
    int i = 0;
    if (w.length > 4) {
      i = w.length > 8 ? narrowToEight(word) : 0;
      i += 4 * (int) ((w[i + 3] - word) >>> 63);
    }
    i += (int) (((w[i + 2] - word) >>> 63) + ((w[i] - word) >>> 63) + ((w[i + 1] - word) >>> 63));
    return w[i] == word ? breakTie(key, i) : first + i;
  }

  /** May say false for a very short key that has the prefix. */
  private boolean hasPrefix(byte[] key) {
    int rest = prefixOffset + 8;
    return key.length >= rest
        && ((long) LONG.get(key, prefixOffset) & headMask) == head
        && (offset <= rest
            || (key.length >= offset
                && Arrays.equals(key, rest, offset, boundaries[first], rest, offset)));
  }

  private int narrowToEight(long word) {
    int i = 0;
    for (int step = words.length >> 1; step >= 8; step >>= 1) {
      i += step & (int) ((words[i + step - 1] - word) >> 63);
    }
    return i;
  }

  private int breakTie(byte[] key, int i) {
    Router child = children[i];
    if (child != null) {
      return child.route(key);
    }
    return search(key, first + i, words[i + 1] == words[i] ? end : first + i + 1);
  }

  private int search(byte[] key, int from, int to) {
    int found = Arrays.binarySearch(boundaries, from, to, key, Arrays::compareUnsigned);
    return found >= 0 ? found + 1 : -found - 1;
  }

  private static long word(byte[] key, int at) {
    return at <= key.length - 8 ? (long) LONG.get(key, at) >>> 8 : wordAtEnd(key, at);
  }

  private static long wordAtEnd(byte[] key, int at) {
    int last = key.length - 8;
    if (last < 0) {
      return wordOfShortKey(key, at);
    }
    return at < key.length ? (long) LONG.get(key, last) << (8 * (at - last)) >>> 8 : 0;
  }

  private static long wordOfShortKey(byte[] key, int at) {
    int length = key.length;
    if (at == 0 && length >= 4) {
      long start = (int) INT.get(key, 0) & 0xFFFFFFFFL;
      long end = (int) INT.get(key, length - 4) & 0xFFFFFFFFL;
      return (start << 24) | (end << (8 * (WORD - length)));
    }
    long word = 0;
    for (int i = at; i < key.length; i++) {
      word |= (key[i] & 0xFFL) << (8 * (WORD - 1 - (i - at)));
    }
    return word;
  }
}
