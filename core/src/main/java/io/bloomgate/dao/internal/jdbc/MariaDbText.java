package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a text column of MariaDB compares its keys.
 *
 * <p>A collation gives each character some weights, and two texts are equal if their weights are,
 * trailing spaces aside. In the collations named here, a character's weights do not depend on its
 * neighbours, and all characters beyond U+FFFF weigh the same. So one table from the server's
 * {@code WEIGHT_STRING} reproduces the collation exactly. Those of a language, and the newer ones
 * of Unicode, weigh some pairs of letters as one, and the server does not list the pairs.
 */
record MariaDbText(MariaDbDialect.Definition column) {
  private static final Pattern BINARY = Pattern.compile("(utf8mb[34]|latin1|ascii)_(nopad_)?bin");

  private static final Pattern BY_CHARACTER =
      Pattern.compile(
          "utf8mb[34]_(general|unicode)(_nopad)?_ci|ascii_general(_nopad)?_ci"
              + "|latin1_((swedish(_nopad)?|general|german[12]|danish|spanish)_ci|general_cs)");

  /** MariaDB's latin1 is Windows-1252, whose five gaps stand for the controls of their codes. */
  private static final String LATIN1_EXTRAS = latin1Extras();

  private static final Map<String, IntPredicate> REPERTOIRES =
      Map.of(
          "utf8mb3", Character::isBmpCodePoint,
          "latin1", c -> c < 0x80 || (c >= 0xA0 && c <= 0xFF) || LATIN1_EXTRAS.indexOf(c) >= 0,
          "ascii", c -> c < 0x80);

  /** The row for U+10000 stands for all that follow. */
  private static final String WEIGHTS =
      """
      WITH RECURSIVE digit (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digit WHERE d < 16)
      SELECT n, HEX(WEIGHT_STRING(CONVERT(CHAR(n USING utf32) USING CHARSET) COLLATE COLLATION))
      FROM (SELECT 4096 * a.d + 256 * b.d + 16 * c.d + e.d AS n
        FROM digit a, digit b, digit c, digit e WHERE b.d < 16 AND c.d < 16 AND e.d < 16) codes
      WHERE n <= 65536 ORDER BY n
      """;

  private static String latin1Extras() {
    byte[] codes = new byte[0x20];
    for (int i = 0; i < codes.length; i++) {
      codes[i] = (byte) (0x80 + i);
    }
    return new String(codes, Charset.forName("windows-1252")).replace("\uFFFD", "")
        + "\u0081\u008D\u008F\u0090\u009D";
  }

  KeyComparison<String> compare(SqlConnection sql, TextSettings settings) throws SQLException {
    String collation = column.collation();
    if (BINARY.matcher(collation).matches()) {
      if (!collation.contains("nopad") || column.type().equals("char")) {
        settings.requireIgnoresPadding("it ignores trailing spaces");
      }
      IntPredicate repertoire = REPERTOIRES.get(column.charset());
      return repertoire == null
          ? new KeyComparison<>("", null, false, this::cut)
          : new KeyComparison<>(
              column.charset(), key -> convert(key, repertoire), false, this::cut);
    }
    if (!BY_CHARACTER.matcher(collation).matches()) {
      settings.requireVouched(
          "its collation " + collation + " is not one that the gate can reproduce",
          "use utf8mb4_general_ci, utf8mb4_unicode_ci or utf8mb4_bin");
    } else if (!settings.isDefault()) {
      settings.requireVouched(
          "its collation " + collation + " may equate more than the gate was told",
          "leave out exactKeys() and normalizer(...), so that the gate asks the server");
    } else {
      return new KeyComparison<>(
          collation, settings.table(collation, () -> weigher(sql)), true, this::cut);
    }
    return new KeyComparison<>("", null, false, this::cut);
  }

  private @Nullable String cut(String key) {
    int length = column.length();
    if (column.type().endsWith("text")) {
      // These count bytes, of which a Java character takes at most three.
      return key.length() <= length / 3 ? key : null;
    }
    return key.length() <= length || key.codePointCount(0, key.length()) <= length
        ? key
        : key.substring(0, key.offsetByCodePoints(0, length));
  }

  /** Replaces what the character set lacks, as the server does. */
  private static String convert(String key, IntPredicate repertoire) {
    StringBuilder converted = new StringBuilder(key.length());
    key.codePoints().forEach(c -> converted.appendCodePoint(repertoire.test(c) ? c : '?'));
    return converted.toString();
  }

  private UnaryOperator<String> weigher(SqlConnection sql) throws SQLException {
    // Both names have matched a pattern above.
    String query =
        WEIGHTS.replace("CHARSET", column.charset()).replace("COLLATION", column.collation());
    int digits = column.charset().startsWith("utf8") ? 4 : 2;
    CodePointTable.Builder builder = new CodePointTable.Builder();
    long rows =
        sql.stream(
            query + MariaDbDialect.NO_LIMIT,
            0,
            row -> builder.put(row.getInt(1), asText(row.getString(2), digits)));
    if (rows != 0x10001) {
      throw new SQLException("The server gave " + rows + " weights for " + column.collation());
    }
    CodePointTable all = builder.build(builder.build(null).apply(Character.toString(0x10000)));
    String space = all.apply(" ");
    return key -> {
      String weighed = all.apply(key);
      int end = weighed.length();
      while (weighed.startsWith(space, end - space.length())) {
        end -= space.length();
      }
      return weighed.substring(0, end);
    };
  }

  /** Spells each weight as one character, skipping the surrogates, which UTF-8 cannot encode. */
  private static String asText(String hex, int digits) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < hex.length(); at += digits) {
      int weight = HexFormat.fromHexDigits(hex, at, at + digits);
      text.appendCodePoint(weight < Character.MIN_SURROGATE ? weight : weight + 0x800);
    }
    return text.toString();
  }
}
