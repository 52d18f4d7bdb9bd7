package io.bloomgate.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.SegmentInfo;
import java.util.HexFormat;
import java.util.Locale;

/** A user's keys and names as text. */
public final class Printable {
  private Printable() {}

  /** Returns where a segment starts. */
  public static String from(SegmentInfo segment) {
    return segment.from().isEmpty() ? "(start)" : quote(HexFormat.of().parseHex(segment.from()));
  }

  /** Returns where a segment ends. */
  public static String to(SegmentInfo segment) {
    String to = segment.to();
    return to == null ? "(end)" : quote(HexFormat.of().parseHex(to));
  }

  public static String state(SegmentInfo segment) {
    return Printable.name(segment.state()).replace('-', ' ');
  }

  public static String quote(String name) {
    return quote(name.getBytes(UTF_8));
  }

  /** Only printable ASCII is left as it is, so that no key can send commands to a terminal. */
  public static String quote(byte[] bytes) {
    StringBuilder text = new StringBuilder("\"");
    for (byte b : bytes) {
      if (b == '"' || b == '\\') {
        text.append('\\').append((char) b);
      } else if (b >= ' ' && b <= '~') {
        text.append((char) b);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(b));
      }
    }
    return text.append('"').toString();
  }

  /** Returns {@code SAME_MEMORY} as {@code same-memory}, its name on the command line. */
  public static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
