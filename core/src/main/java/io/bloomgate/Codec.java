package io.bloomgate;

import java.util.List;
import java.util.UUID;

/**
 * Turns keys or values into bytes and back.
 *
 * <p>A codec is thread-safe, deterministic and one-to-one. Its bytes are a stored format, and their
 * unsigned order is the order of a scan. What it cannot convert faithfully it refuses with an
 * {@link IllegalArgumentException}.
 */
public interface Codec<T> {
  /** Returns the bytes of {@code value}. Bloomgate neither changes nor keeps the array. */
  byte[] encode(T value);

  /** Returns the value that {@code bytes} stand for. The codec may keep the array. */
  T decode(byte[] bytes);

  /**
   * Returns the shapes that end where a part of a key ends, if keys have parts. A store prefers
   * these when it chooses which prefixes to filter.
   */
  default List<PrefixShape> prefixShapes() {
    return List.of();
  }

  /** Byte arrays as they are. */
  static Codec<byte[]> bytes() {
    return Codecs.BYTES;
  }

  /** Text as UTF-8. Refuses an unpaired surrogate, and bytes that are not UTF-8. */
  static Codec<String> utf8() {
    return Codecs.UTF8;
  }

  /** Four big-endian bytes with the sign bit flipped, which sort numerically. */
  static Codec<Integer> int32() {
    return Codecs.INT32;
  }

  /** Eight big-endian bytes with the sign bit flipped, which sort numerically. */
  static Codec<Long> int64() {
    return Codecs.INT64;
  }

  /**
   * Eight little-endian bytes, as RocksDB's {@code UInt64AddOperator} adds them. A negative operand
   * subtracts. The bytes do not sort numerically, so keys are better off with {@link #int64}.
   */
  static Codec<Long> counter() {
    return Codecs.COUNTER;
  }

  /** Sixteen big-endian bytes. */
  static Codec<UUID> uuid() {
    return Codecs.UUIDS;
  }

  /**
   * Keys whose parts are the components of a record, in the order of their declaration. Each must
   * be an {@code int}, a {@code long} or one of their boxes, a {@code String}, a {@code UUID} or a
   * {@code byte[]}. The names of the record and its components are not stored.
   *
   * @throws IllegalArgumentException if a component has another type, if there are none or over 64,
   *     or if the record's module does not let Bloomgate reach it
   */
  static <R extends Record> CompositeCodec<R> record(Class<R> type) {
    RecordAccess<R> access = new RecordAccess<>(type);
    return new CompositeCodec<>(access.format(), access);
  }

  /**
   * Keys that are lists of parts, with the bytes of a {@link #record} of the same parts.
   *
   * @param parts from 1 to 64 of {@link #int32}, {@link #int64}, {@link #utf8}, {@link #uuid} and
   *     {@link #bytes}
   * @throws IllegalArgumentException if there is any other
   */
  static CompositeCodec<List<?>> tuple(Codec<?>... parts) {
    return new CompositeCodec<>(TupleAccess.format(parts), TupleAccess.INSTANCE);
  }
}
