package io.bloomgate;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a composite key, which are a stored format: its parts, one after another.
 *
 * <p>A number or a UUID has the bytes of its own codec. Text, as UTF-8, and byte arrays are
 * <i>escaped</i>: 00 becomes 01 01, and 01 becomes 01 02. One 00 then ends the part, even the last.
 *
 * <p>Escaping keeps the order of bytes, and the end sorts below any of them, so keys sort part by
 * part. No part's bytes start with those of another value, so the bytes of some leading parts start
 * exactly the keys that have those parts. And as the end is the only 00 in its part, a {@link
 * PrefixShape} can find it without knowing about escapes.
 */
final class CompositeFormat {
  /** So many parts always fit a shape, which may have 64 steps, and a length of 64 UUIDs. */
  private static final int MAX_PARTS = 64;

  private static final byte END = 0;
  private static final byte ESCAPE = 1;

  private final String description;
  private final PartType[] types;
  private final List<String> names;

  /** {@code keyName} and {@code names} are what errors call the key and its parts. */
  CompositeFormat(String keyName, List<PartType> types, List<String> names) {
    if (types.isEmpty() || types.size() > MAX_PARTS) {
      throw new IllegalArgumentException(
          "A composite key needs from 1 to 64 parts, but this " + keyName + " has " + types.size());
    }
    this.description =
        types.stream().map(PartType::toString).collect(joining(", ", keyName + "(", ")"));
    this.types = types.toArray(PartType[]::new);
    this.names = List.copyOf(names);
  }

  int size() {
    return types.length;
  }

  List<Codec<?>> codecs() {
    return Arrays.stream(types).<Codec<?>>map(type -> type.codec).toList();
  }

  List<PrefixShape> shapes() {
    List<PrefixShape> shapes = new ArrayList<>();
    for (PartType type : types) {
      PrefixShape part =
          type.width > 0 ? PrefixShape.length(type.width) : PrefixShape.through(END, 1);
      shapes.add(shapes.isEmpty() ? part : shapes.get(shapes.size() - 1).then(part));
    }
    return List.copyOf(shapes);
  }

  /**
   * Returns the bytes of the key's first {@code count} parts.
   *
   * <p>Every lookup comes here, so the usual key allocates only its result. That is sized as if all
   * text were ASCII and nothing needed an escape. A part for which this is wrong lengthens it.
   */
  <K> byte[] write(PartAccess<K> access, K key, int count) {
    int length = 0;
    for (int i = 0; i < count; i++) {
      int width = types[i].width;
      length = Math.addExact(length, width > 0 ? width : leastLength(access.get(key, i), i));
    }
    byte[] bytes = new byte[length];
    int at = 0;
    for (int i = 0; i < count; i++) {
      PartType type = types[i];
      if (type == PartType.INT64) {
        Codecs.putInt64(bytes, at, number(access, key, i));
      } else if (type == PartType.INT32) {
        Codecs.putInt32(bytes, at, (int) number(access, key, i));
      } else if (type == PartType.UUIDS) {
        Codecs.putUuid(bytes, at, uuid(access.get(key, i), i));
      } else {
        Object part = access.get(key, i);
        int room = leastLength(part, i);
        int after = bytes.length - at - room;
        bytes =
            part instanceof byte[] array
                ? putEscaped(bytes, at, room, array)
                : putText(bytes, at, String.valueOf(part));
        at = bytes.length - after;
      }
      at += type.width;
    }
    return bytes;
  }

  private int leastLength(@Nullable Object part, int index) {
    if (types[index] == PartType.TEXT && part instanceof String text) {
      return text.length() + 1;
    }
    if (types[index] == PartType.BYTES && part instanceof byte[] array) {
      return array.length + 1;
    }
    throw wrongPart(part, index);
  }

  private <K> long number(PartAccess<K> access, K key, int index) {
    if (access.isPrimitive(index)) {
      return access.getPrimitive(key, index);
    }
    Object part = access.get(key, index);
    if (part instanceof Long number && types[index] == PartType.INT64) {
      return number;
    }
    if (part instanceof Integer number) {
      return number;
    }
    throw wrongPart(part, index);
  }

  private UUID uuid(@Nullable Object part, int index) {
    if (part instanceof UUID id) {
      return id;
    }
    throw wrongPart(part, index);
  }

  private IllegalArgumentException wrongPart(@Nullable Object part, int index) {
    return new IllegalArgumentException(
        String.format(
            "Part %s of %s must be of type %s, but is %s",
            names.get(index),
            description,
            types[index],
            part == null ? "null" : "of type " + part.getClass().getSimpleName()));
  }

  /** As {@link #putEscaped}, where there is room for one byte a character and for the end. */
  private static byte[] putText(byte[] bytes, int at, String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c <= ESCAPE || c > 0x7f) {
        return putEscaped(bytes, at, text.length() + 1, Codecs.UTF8.encode(text));
      }
      bytes[at + i] = (byte) c;
    }
    bytes[at + text.length()] = END;
    return bytes;
  }

  /** Writes a part and its end. Returns a longer copy of the array if they exceed {@code room}. */
  private static byte[] putEscaped(byte[] bytes, int at, int room, byte[] part) {
    int extra = part.length + 1 - room;
    for (byte b : part) {
      extra += b == END || b == ESCAPE ? 1 : 0;
    }
    byte[] result = extra == 0 ? bytes : Arrays.copyOf(bytes, Math.addExact(bytes.length, extra));
    int next = at;
    for (byte b : part) {
      if (b == END || b == ESCAPE) {
        result[next++] = ESCAPE;
        result[next++] = (byte) (b + 1);
      } else {
        result[next++] = b;
      }
    }
    result[next] = END;
    return result;
  }

  /** Returns the parts of a key. Refuses any bytes that {@link #write} would not give. */
  Object[] read(byte[] bytes) {
    Object[] parts = new Object[types.length];
    int at = 0;
    for (int i = 0; i < parts.length; i++) {
      int width = types[i].width;
      int end = width > 0 ? at + width : indexOfEnd(bytes, at) + 1;
      if (end > bytes.length) {
        throw notAKey("they end before part " + names.get(i) + " does");
      }
      byte[] part =
          width > 0 ? Arrays.copyOfRange(bytes, at, end) : unescape(bytes, at, end - 1, i);
      try {
        parts[i] = types[i].codec.decode(part);
      } catch (IllegalArgumentException onlyTextCanBeMalformed) {
        throw notAKey("part " + names.get(i) + " is not UTF-8");
      }
      at = end;
    }
    if (at < bytes.length) {
      throw notAKey("they go on after the last part");
    }
    return parts;
  }

  /** Returns the length of the array if there is no end. */
  private static int indexOfEnd(byte[] bytes, int from) {
    int at = from;
    while (at < bytes.length && bytes[at] != END) {
      at++;
    }
    return at;
  }

  private byte[] unescape(byte[] bytes, int from, int end, int index) {
    byte[] part = new byte[end - from];
    int length = 0;
    for (int at = from; at < end; at++) {
      int b = bytes[at];
      if (b == ESCAPE) {
        b = bytes[++at] - 1;
        if (b != END && b != ESCAPE) {
          throw notAKey("part " + names.get(index) + " has a byte 01 without 01 or 02 after it");
        }
      }
      part[length++] = (byte) b;
    }
    return length == part.length ? part : Arrays.copyOf(part, length);
  }

  IllegalArgumentException notAKey(String reason) {
    return new IllegalArgumentException(
        "The bytes are not a key of " + description + ": " + reason);
  }

  @Override
  public String toString() {
    return description;
  }
}
