package io.bloomgate.dao.internal.gate;

import io.bloomgate.Codec;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The two types of integer key. A wrapped method whose parameter is an {@code int}, a {@code
 * Number} or a {@code Serializable} can name one row by an Integer, a Long or a String.
 */
enum IntegerKeys {
  INT32,
  INT64;

  /**
   * Only the plain spelling, as a database may read any other as some number of its own choosing.
   * It may also compare text as a double, which is exact for so many digits.
   */
  private static final Pattern DIGITS = Pattern.compile("0|-?[1-9][0-9]{0,14}");

  static @Nullable IntegerKeys of(Codec<?> codec) {
    return codec.equals(Codec.int64()) ? INT64 : codec.equals(Codec.int32()) ? INT32 : null;
  }

  /** Returns the key of this type that surely names the same row, or else the key as it is. */
  Object convert(Object key) {
    if (this == INT64 ? key instanceof Long : key instanceof Integer) {
      return key;
    }
    long number;
    if (key instanceof Long || key instanceof Integer || key instanceof Short) {
      number = ((Number) key).longValue();
    } else if (key instanceof String text && DIGITS.matcher(text).matches()) {
      number = Long.parseLong(text);
    } else {
      return key;
    }
    if (this == INT64) {
      return number;
    }
    return number == (int) number ? (Object) (int) number : key;
  }
}
