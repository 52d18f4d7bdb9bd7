package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about equal texts, for a {@link Dialect} to hold against a column.
 *
 * @param vouched whether the user takes responsibility where the gate cannot tell
 */
record TextSettings(SqlConnection sql, Column column, KeyEncoder<String> encoder, boolean vouched) {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** Pairs that common collations equate. They can disprove a claim, but not prove one. */
  private static final List<List<String>> SAMPLES =
      List.of(
          List.of("key", "KEY"),
          List.of("key", "key "),
          List.of("ké", "kÉ"),
          List.of("resume", "résumé"),
          List.of("caf\u00E9", "cafe\u0301"),
          List.of("annemarie", "anne-marie"),
          List.of("annemarie", "anne marie"),
          List.of("weis", "weiß"),
          List.of("weiss", "weiß"),
          List.of("myller", "müller"),
          List.of("mueller", "müller"),
          List.of("vest", "west"),
          List.of("a1", "a01"),
          List.of("key", "ｋｅｙ"),
          List.of("かぎ", "カギ"),
          List.of("ab", "a\u00ADb"),
          List.of("\u0643\u062A\u0628", "\u0643\u062A\u0640\u0628"),
          List.of("hi😀", "hi😁"));

  interface TableReader {
    UnaryOperator<String> read() throws SQLException;
  }

  boolean isDefault() {
    return !encoder.chosen();
  }

  /** Returns the table of the comparison of that name, which is read only the first time. */
  UnaryOperator<String> table(String name, TableReader reader) throws SQLException {
    KeyComparison<String> known = encoder.comparison();
    UnaryOperator<String> table =
        known != null && known.name().equals(name) ? known.canonical() : null;
    return table != null ? table : reader.read();
  }

  void requireIgnoresCase() {
    requireEqual("key", "KEY", "it ignores case");
  }

  void requireIgnoresPadding(String reason) {
    requireEqual("key", "key ", reason);
  }

  private void requireEqual(String one, String other, String reason) {
    if (!encoder.equates(one, other)) {
      throw column.refusal(
          reason
              + tellsApart(one, other)
              + "; use a normalizer that does not, such as the default");
    }
  }

  private static String tellsApart(String one, String other) {
    return ", but the gate tells '" + one + "' from '" + other + "'";
  }

  /**
   * Refuses a column whose equality the gate does not know, unless the user vouches for the gate's
   * settings and the database does not contradict them.
   *
   * @param fix what would make the user's word unnecessary, if anything
   */
  KeyComparison<String> requireVouched(String doubt, @Nullable String fix) throws SQLException {
    String remedy =
        (fix == null ? "" : fix + ", or ")
            + (vouched
                ? "give the gate a normalizer that ignores this too"
                : "give the gate a normalizer that ignores all that the column does, or exactKeys() if that is nothing, and call vouchForEquality() on the keys");
    for (List<String> pair : SAMPLES) {
      String one = pair.get(0);
      String other = pair.get(1);
      if (!encoder.equates(one, other) && columnEquates(one, other)) {
        throw column.refusal(
            doubt + ". It equates two texts" + tellsApart(one, other) + "; " + remedy);
      }
    }
    if (!vouched) {
      throw column.refusal(doubt + "; " + remedy);
    }
    return KeyComparison.plain();
  }

  /** A union compares its rows by the collation of its first part, and reads no row of that. */
  private boolean columnEquates(String one, String other) throws SQLException {
    try {
      String union = column.query() + " WHERE 1 = 0 UNION SELECT ? UNION SELECT ?";
      return sql.strings(union, one, other).size() == 1;
    } catch (SQLException e) {
      LOG.log(Level.DEBUG, "The database cannot compare '" + one + "' to '" + other + "'", e);
      sql.rollback();
      return false;
    }
  }
}
