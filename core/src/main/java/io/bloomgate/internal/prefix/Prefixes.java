package io.bloomgate.internal.prefix;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns a prefix into the range of the keys that start with it, and back, in unsigned byte order.
 */
public final class Prefixes {
  private static final byte HIGHEST = (byte) 0xff;

  private Prefixes() {}

  /** Returns the first key after all that start with the prefix, or null if there is none. */
  public static byte @Nullable [] end(byte[] prefix) {
    int length = prefix.length;
    while (length > 0 && prefix[length - 1] == HIGHEST) {
      length--;
    }
    if (length == 0) {
      return null;
    }
    byte[] end = Arrays.copyOf(prefix, length);
    end[length - 1]++;
    return end;
  }

  /**
   * Returns how many bytes of {@code from} every key with {@code from <= key < to} starts with. A
   * null {@code to} is no bound, and any other must not be below {@code from}.
   */
  static int sharedLength(byte[] from, byte @Nullable [] to) {
    int length = 0;
    if (to != null) {
      length = Arrays.mismatch(from, to);
      if (length < 0 || length == from.length) {
        return from.length;
      }
      if (to.length != length + 1 || to[length] != (byte) (from[length] + 1)) {
        return length;
      }
      // No key in the range reaches the last byte of the bound, so all have the byte before it.
      length++;
    }
    while (length < from.length && from[length] == HIGHEST) {
      length++;
    }
    return length;
  }
}
