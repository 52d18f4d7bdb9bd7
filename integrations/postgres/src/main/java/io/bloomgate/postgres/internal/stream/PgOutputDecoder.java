package io.bloomgate.postgres.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Takes the keys out of version 1 of the {@code pgoutput} protocol, in which each transaction comes
 * whole, after its commit, in the order of commits. Not thread-safe.
 */
final class PgOutputDecoder {
  /** Says which value of a row is the key of a column stream. */
  private record KeyPosition(ColumnStream stream, int index) {}

  private final Supplier<List<ColumnStream>> currentColumns;
  private final Map<Long, List<String>> columnNames = new HashMap<>();
  private final Map<Long, List<KeyPosition>> positions = new HashMap<>();
  private List<ColumnStream> columns = List.of();
  private int transaction;

  /** {@code currentColumns} gives the same list until a column is added or removed. */
  PgOutputDecoder(Supplier<List<ColumnStream>> currentColumns) {
    this.currentColumns = currentColumns;
  }

  /** Reads one message. Returns where a commit ends in the log, or 0 for any other message. */
  long decode(ByteBuffer message) {
    byte type = message.get();
    switch (type) {
      case 'B' -> transaction = skip(message, 2 * Long.BYTES).getInt();
      case 'C' -> {
        return skip(message, 1 + Long.BYTES).getLong();
      }
      case 'R' -> readRelation(message);
      case 'I', 'U' -> readRow(message);
      case 'D', 'T', 'M', 'O', 'Y' -> {
        // Deletes, truncations, messages, origins and types add no key.
      }
      default -> throw new IllegalStateException("Unknown pgoutput message " + (char) type);
    }
    return 0;
  }

  /** Notes the names of a table's columns, which the server sends before its first row. */
  private void readRelation(ByteBuffer message) {
    long relation = Integer.toUnsignedLong(message.getInt());
    name(message); // The schema.
    name(message); // The table.
    List<String> names = new ArrayList<>();
    for (int left = skip(message, 1).getShort(); left > 0; left--) {
      names.add(name(skip(message, 1)));
      skip(message, 2 * Integer.BYTES);
    }
    columnNames.put(relation, names);
    positions.remove(relation);
  }

  /** Reports the keys in the new row of an insert or an update. */
  private void readRow(ByteBuffer message) {
    List<KeyPosition> interested = positionsIn(Integer.toUnsignedLong(message.getInt()));
    if (message.get() != 'N') {
      // The old row or its identity comes first.
      skipValues(message, message.getShort());
      message.get();
    }
    int first = skip(message, Short.BYTES).position();
    for (KeyPosition position : interested) {
      skipValues(message.position(first), position.index);
      // Otherwise it is null, or stored out of line and unchanged: neither is a new key.
      if (hasBytes(message.get())) {
        int length = message.getInt();
        position.stream.report(transaction, text(message, message.position(), length));
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // A new list means other columns.
  private List<KeyPosition> positionsIn(long relation) {
    List<ColumnStream> latest = currentColumns.get();
    if (latest != columns) {
      columns = latest;
      positions.clear();
    }
    return positions.computeIfAbsent(relation, this::findPositions);
  }

  private List<KeyPosition> findPositions(long relation) {
    List<KeyPosition> found = new ArrayList<>();
    for (ColumnStream stream : columns) {
      if (stream.fingerprint.relations().stream().anyMatch(member -> member.oid() == relation)) {
        String key = stream.fingerprint.location().column();
        int index = columnNames.getOrDefault(relation, List.of()).indexOf(key);
        if (index < 0) {
          stream.end("the stream has rows without the column " + key);
        } else {
          found.add(new KeyPosition(stream, index));
        }
      }
    }
    return found;
  }

  private static void skipValues(ByteBuffer message, int count) {
    for (int i = 0; i < count; i++) {
      if (hasBytes(message.get())) {
        skip(message, message.getInt());
      }
    }
  }

  private static boolean hasBytes(byte kind) {
    return switch (kind) {
      case 't' -> true;
      case 'n', 'u' -> false;
      default -> throw new IllegalStateException("Unknown pgoutput value " + (char) kind);
    };
  }

  private static String name(ByteBuffer message) {
    int start = message.position();
    int length = 0;
    while (message.get() != 0) {
      length++;
    }
    return text(message, start, length);
  }

  /** The server converts text to the connection's encoding, which the driver fixes. */
  private static String text(ByteBuffer message, int start, int length) {
    return new String(message.array(), message.arrayOffset() + start, length, UTF_8);
  }

  private static ByteBuffer skip(ByteBuffer message, int bytes) {
    return message.position(message.position() + bytes);
  }
}
