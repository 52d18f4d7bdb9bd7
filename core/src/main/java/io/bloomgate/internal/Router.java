package io.bloomgate.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Counts the boundaries that are at or below a key, which is the index of the key's segment.
 *
 * <p>This is a trie of seven-byte words, read as if keys ended in endless zeros. A node checks the
 * prefix that its boundaries share, a word at a time, and then searches the next word without a
 * branch: the route of a random key cannot be predicted. Words have seven bytes so that the sign of
 * a subtraction compares them. Only a key that ties with a boundary's word goes on to a child.
 */
final class Router {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int WORD = 7;

  /** Deeper ties are left to a binary search, which bounds the recursion. */
  private static final int MAX_DEPTH = 8;

  private final byte[][] boundaries;
  private final int first;
  private final int end;
  private final int prefixOffset;

  /** Pairs of a mask and the value that the masked word must have. */
  private final long[] prefix;

  private final int offset;

  /** The distinct next words, padded with at least one larger word to a power of two. */
  private final long[] words;

  /** For each word, the boundaries below it. */
  private final int[] below;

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
    // A lone boundary keeps its last word for the search, as that is where keys differ from it.
    int shared =
        end - first == 1 ? lowest.length - WORD : Arrays.mismatch(lowest, boundaries[end - 1]);
    offset = Math.max(prefixOffset, shared);
    prefix = new long[2 * ((offset - prefixOffset + WORD - 1) / WORD)];
    for (int i = 0, at = prefixOffset; i < prefix.length; i += 2, at += WORD) {
      prefix[i] = -1L << (8 * Math.max(0, at + WORD - offset));
      prefix[i + 1] = word(lowest, at) & prefix[i];
    }

    int size = 2 * Integer.highestOneBit(end - first);
    words = new long[size];
    below = new int[size];
    children = new Router[size];
    Arrays.fill(words, 1L << (8 * WORD));
    Arrays.fill(below, end);
    for (int i = 0, from = first; from < end; i++) {
      words[i] = word(boundaries[from], offset);
      below[i] = from;
      int to = from + 1;
      while (to < end && word(boundaries[to], offset) == words[i]) {
        to++;
      }
      if (to - from > 1 && depth < MAX_DEPTH) {
        children[i] = new Router(boundaries, from, to, offset + WORD, depth + 1);
      }
      from = to;
    }
  }

  int route(byte[] key) {
    for (int i = 0, at = prefixOffset; i < prefix.length; i += 2, at += WORD) {
      long difference = (word(key, at) & prefix[i]) - prefix[i + 1];
      if (difference != 0) {
        return difference < 0 ? first : end;
      }
    }
    long word = word(key, offset);
    int i = 0;
    for (int step = words.length >> 1; step > 0; step >>= 1) {
      i += step & (int) ((words[i + step - 1] - word) >> 63);
    }
    return words[i] == word ? breakTie(key, i) : below[i];
  }

  private int breakTie(byte[] key, int i) {
    Router child = children[i];
    if (child != null) {
      return child.route(key);
    }
    int found =
        Arrays.binarySearch(boundaries, below[i], below[i + 1], key, Arrays::compareUnsigned);
    return found >= 0 ? found + 1 : -found - 1;
  }

  private static long word(byte[] key, int at) {
    int last = key.length - 8;
    if (last < 0) {
      return wordOfShortKey(key, at);
    }
    if (at <= last) {
      return (long) LONG.get(key, at) >>> 8;
    }
    return at < key.length ? (long) LONG.get(key, last) << (8 * (at - last)) >>> 8 : 0;
  }

  private static long wordOfShortKey(byte[] key, int at) {
    long word = 0;
    for (int i = at; i < key.length; i++) {
      word |= (key[i] & 0xFFL) << (8 * (WORD - 1 - (i - at)));
    }
    return word;
  }
}
