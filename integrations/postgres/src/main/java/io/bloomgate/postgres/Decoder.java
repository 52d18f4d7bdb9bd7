package io.bloomgate.postgres;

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
final class Decoder {
  private record Target(Tap tap, int column) {}

  private final Supplier<List<Tap>> currentTaps;
  private final Map<Long, List<String>> columns = new HashMap<>();
  private final Map<Long, List<Target>> targets = new HashMap<>();
  private List<Tap> taps = List.of();
  private int transaction;

  /** {@code currentTaps} gives the same list until the taps change. */
  Decoder(Supplier<List<Tap>> currentTaps) {
    this.currentTaps = currentTaps;
  }

  /** Reads one message. Returns where a commit ends in the log, or 0 for any other message. */
  long decode(ByteBuffer message) {
    byte type = message.get();
    switch (type) {
      case 'B' -> transaction = skip(message, 2 * Long.BYTES).getInt();
      case 'C' -> {
        return skip(message, 1 + Long.BYTES).getLong();
      }
      case 'R' -> describe(message);
      case 'I', 'U' -> change(message);
      case 'D', 'T', 'M', 'O', 'Y' -> {
        // Deletes, truncations, messages, origins and types add no key.
      }
      default -> throw new IllegalStateException("Unknown pgoutput message " + (char) type);
    }
    return 0;
  }

  private void describe(ByteBuffer message) {
    long relation = Integer.toUnsignedLong(message.getInt());
    name(message); // The schema.
    name(message); // The table.
    List<String> names = new ArrayList<>();
    for (int left = skip(message, 1).getShort(); left > 0; left--) {
      names.add(name(skip(message, 1)));
      skip(message, 2 * Integer.BYTES);
    }
    columns.put(relation, names);
    targets.remove(relation);
  }

  private void change(ByteBuffer message) {
    List<Target> interested = targetsOf(Integer.toUnsignedLong(message.getInt()));
    if (message.get() != 'N') {
      // The old row or its identity comes first.
      skipValues(message, message.getShort());
      message.get();
    }
    int first = skip(message, Short.BYTES).position();
    for (Target target : interested) {
      skipValues(message.position(first), target.column);
      // Otherwise it is null, or stored out of line and unchanged: neither is a new key.
      if (hasBytes(message.get())) {
        int length = message.getInt();
        target.tap.report(transaction, text(message, message.position(), length));
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // A new list means new taps.
  private List<Target> targetsOf(long relation) {
    List<Tap> latest = currentTaps.get();
    if (latest != taps) {
      taps = latest;
      targets.clear();
    }
    return targets.computeIfAbsent(relation, this::findTargets);
  }

  private List<Target> findTargets(long relation) {
    List<Target> found = new ArrayList<>();
    for (Tap tap : taps) {
      if (tap.fingerprint.relations().stream().anyMatch(member -> member.oid() == relation)) {
        String key = tap.fingerprint.location().column();
        int column = columns.getOrDefault(relation, List.of()).indexOf(key);
        if (column < 0) {
          tap.end("the stream has rows without the column " + key);
        } else {
          found.add(new Target(tap, column));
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
