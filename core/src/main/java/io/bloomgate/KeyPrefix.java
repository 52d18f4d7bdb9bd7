package io.bloomgate;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HexFormat;

/**
 * The start of some encoded keys of type {@code K}, where that start is not a key itself, such as
 * the leading parts of a composite key. Immutable.
 */
@SuppressWarnings("UnusedTypeParameter") // It keeps a prefix from a store with other keys.
public final class KeyPrefix<K> {
  private final byte[] bytes;

  /** Keeps the array. */
  KeyPrefix(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns the prefix of all keys whose encoding starts with these bytes. */
  public static <K> KeyPrefix<K> of(byte[] bytes) {
    return new KeyPrefix<>(requireNonNull(bytes, "bytes is null").clone());
  }

  /** Returns a copy of the bytes. */
  public byte[] bytes() {
    return bytes.clone();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof KeyPrefix<?> prefix && Arrays.equals(bytes, prefix.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  /** Returns the bytes in hexadecimal. */
  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }
}
