package io.bloomgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.UUID;

/** The built-in codecs. */
final class Codecs {
  static final Codec<byte[]> BYTES = new Bytes();
  static final Codec<String> UTF8 = new Utf8();
  static final Codec<Integer> INT32 = new Int32();
  static final Codec<Long> INT64 = new Int64();
  static final Codec<Long> COUNTER = new Counter();
  static final Codec<UUID> UUIDS = new Uuids();

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private Codecs() {}

  static void putInt32(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value ^ Integer.MIN_VALUE);
  }

  static void putInt64(byte[] bytes, int at, long value) {
    LONG.set(bytes, at, value ^ Long.MIN_VALUE);
  }

  static void putUuid(byte[] bytes, int at, UUID value) {
    LONG.set(bytes, at, value.getMostSignificantBits());
    LONG.set(bytes, at + 8, value.getLeastSignificantBits());
  }

  private static void requireLength(byte[] bytes, int length, String codec) {
    if (bytes.length != length) {
      throw new IllegalArgumentException(
          "Codec." + codec + "() needs " + length + " bytes, but found " + bytes.length);
    }
  }

  private static final class Bytes implements Codec<byte[]> {
    @Override
    public byte[] encode(byte[] value) {
      return value;
    }

    @Override
    public byte[] decode(byte[] bytes) {
      return bytes;
    }
  }

  private static final class Utf8 implements Codec<String> {
    @Override
    public byte[] encode(String text) {
      // getBytes would write '?' for an unpaired surrogate, and so give two texts one key.
      for (int i = 0; i < text.length(); i++) {
        if (Character.isSurrogate(text.charAt(i))) {
          requirePaired(text, i);
        }
      }
      return text.getBytes(UTF_8);
    }

    private static void requirePaired(String text, int index) {
      int codePoint =
          Character.isHighSurrogate(text.charAt(index))
              ? text.codePointAt(index)
              : text.codePointBefore(index + 1);
      if (Character.isBmpCodePoint(codePoint)) {
        throw new IllegalArgumentException(
            "Text has an unpaired surrogate at index " + index + ", which UTF-8 cannot encode");
      }
    }

    @Override
    public String decode(byte[] bytes) {
      String text = new String(bytes, UTF_8);
      if (text.indexOf('\uFFFD') < 0) {
        return text;
      }
      // The replacement character is either really stored or the mark of a malformed sequence.
      try {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException e) {
        throw new IllegalArgumentException(
            "The bytes are not UTF-8 text; read them with Codec.bytes()", e);
      }
    }
  }

  private static final class Int32 implements Codec<Integer> {
    @Override
    public byte[] encode(Integer value) {
      byte[] bytes = new byte[4];
      putInt32(bytes, 0, value);
      return bytes;
    }

    @Override
    public Integer decode(byte[] bytes) {
      requireLength(bytes, 4, "int32");
      return (int) INT.get(bytes, 0) ^ Integer.MIN_VALUE;
    }
  }

  private static final class Int64 implements Codec<Long> {
    @Override
    public byte[] encode(Long value) {
      byte[] bytes = new byte[8];
      putInt64(bytes, 0, value);
      return bytes;
    }

    @Override
    public Long decode(byte[] bytes) {
      requireLength(bytes, 8, "int64");
      return (long) LONG.get(bytes, 0) ^ Long.MIN_VALUE;
    }
  }

  private static final class Counter implements Codec<Long> {
    @Override
    public byte[] encode(Long value) {
      byte[] bytes = new byte[8];
      LONG.set(bytes, 0, Long.reverseBytes(value));
      return bytes;
    }

    @Override
    public Long decode(byte[] bytes) {
      requireLength(bytes, 8, "counter");
      return Long.reverseBytes((long) LONG.get(bytes, 0));
    }
  }

  private static final class Uuids implements Codec<UUID> {
    @Override
    public byte[] encode(UUID value) {
      byte[] bytes = new byte[16];
      putUuid(bytes, 0, value);
      return bytes;
    }

    @Override
    public UUID decode(byte[] bytes) {
      requireLength(bytes, 16, "uuid");
      return new UUID((long) LONG.get(bytes, 0), (long) LONG.get(bytes, 8));
    }
  }
}
