package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads a file of UTF-8 text with one key a line. */
public final class KeyFile {
  private static final int MAX_FILE_BYTES = 256 << 20;
  private static final int MAX_KEY_BYTES = 64 << 10;
  private static final int SHOWN_CHARACTERS = 60;

  /** Editors add these unseen: white space, and a byte order mark for each file that was joined. */
  private static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

  private static final CharMatcher CONTROL =
      CharMatcher.javaIsoControl().and(CharMatcher.isNot('\t'));

  /**
   * What RocksDB's {@code ldb} and PostgreSQL write before the digits. COPY doubles the backslash.
   */
  private static final Pattern HEX_PREFIX = Pattern.compile("^(0|\\\\{1,2})[xX]");

  private KeyFile() {}

  /**
   * Returns the keys in their order, repeats included. There is at least one.
   *
   * @param hex whether a line spells the key's bytes in hexadecimal digits
   */
  public static List<byte[]> read(Path file, boolean hex) {
    List<byte[]> keys = new ArrayList<>();
    Iterator<String> lines = text(file).lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = PADDING.trimFrom(lines.next());
      int control = CONTROL.indexIn(line);
      if (control >= 0) {
        throw new BenchException(
            "%s, line %d, has the control character U+%04X: is it UTF-16 or binary? Save it as UTF-8 text",
            file, number, (int) line.charAt(control));
      }
      byte[] key = hex ? parseHex(line, file, number) : line.getBytes(UTF_8);
      if (key.length > MAX_KEY_BYTES) {
        throw new BenchException(
            "%s, line %d, is longer than the limit of %s for a key",
            file, number, Units.bytes(MAX_KEY_BYTES));
      }
      if (key.length > 0) {
        keys.add(key);
      }
    }
    if (keys.isEmpty()) {
      throw new BenchException("%s has no keys: it needs one a line", file);
    }
    return keys;
  }

  private static byte[] parseHex(String line, Path file, int number) {
    try {
      return HexFormat.of().parseHex(HEX_PREFIX.matcher(line).replaceFirst(""));
    } catch (IllegalArgumentException e) {
      throw new BenchException(
          "%s, line %d, is not hex: %s. A line needs two digits for each byte and nothing else: no header, quotes, dashes or value",
          file, number, Printable.quote(Ascii.truncate(line, SHOWN_CHARACTERS, "...")));
    }
  }

  private static String text(Path file) {
    ByteBuffer bytes = ByteBuffer.wrap(bytes(file));
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      long line =
          1 + IntStream.range(0, bytes.position()).filter(i -> bytes.get(i) == '\n').count();
      throw new BenchException(
          "%s, line %d, is not UTF-8: is it UTF-16 or Latin-1? Save it as UTF-8 text", file, line);
    }
  }

  private static byte[] bytes(Path file) {
    if (!Files.exists(file) || Files.isDirectory(file)) {
      throw new BenchException(
          "%s %s", file, Files.exists(file) ? "is a directory" : "does not exist");
    }
    try (InputStream in = Files.newInputStream(file)) {
      requireWithinLimit(file, Files.size(file));
      // A pipe has no size.
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      requireWithinLimit(file, bytes.length);
      return bytes;
    } catch (IOException e) {
      throw new BenchException("cannot read %s: %s", file, e);
    }
  }

  private static void requireWithinLimit(Path file, long bytes) {
    if (bytes > MAX_FILE_BYTES) {
      throw new BenchException(
          "%s is larger than the limit of %s", file, Units.bytes(MAX_FILE_BYTES));
    }
  }
}
