package io.bloomgate.spring.internal.gate;

import io.bloomgate.dao.TextKeys;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.SQLException;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The keys for which the gate of a text column can answer a lookup that ignores case. Immutable.
 *
 * <p>Such a lookup asks for {@code upper(column) = upper(key)}, where the column's collation
 * decides what the first {@code upper} does, and the database's decides the second. The gate holds
 * {@link TextKeys#fold} of each row. So it may call a key absent only if every row that the query
 * could find has the same fold as the key. That is so if neither {@code upper} changes the fold of
 * its text, and the server is asked, for each character, whether it does. Nearly all keep it, even
 * where one becomes several, as ß becomes SS. The others are <i>strays</i>: letters that are newer
 * than this JDK's Unicode, and the Greek iota subscript, an accent that becomes a letter.
 *
 * <p>A stray in the key is easy to see. A stray in a row is not, but it leaves a <i>trace</i>: if
 * the row is found, then the stray's upper case is a part of the key's, and so any character of its
 * fold is in the key's fold. A key with neither a stray nor a trace is covered.
 *
 * <p>Asking for single characters is enough, although ICU also looks at their neighbours. All that
 * it decides by them is whether to write an accent or the dot of an i, in Greek, Lithuanian and
 * Turkish, and which sigma to use; the fold ignores those. In turn, the fold of a text is that of
 * its characters, one after the other, unless it has one of the few marks that it may reorder.
 */
public final class CaseCoverage {
  /** The collation, what else its rules depend on, and whether SQL's upper is PostgreSQL's. */
  private static final String RULES =
      """
      SELECT format('%I.%I', n.nspname, c.collname), c.oid || ' ' || pg_postmaster_start_time(),
        current_setting('server_encoding'),
        EXISTS (SELECT FROM pg_proc p JOIN pg_type t ON t.oid = p.proargtypes[0]
          WHERE p.proname = 'upper' AND p.oid >= 16384 AND t.typcategory IN ('S', 'P'))
      FROM pg_attribute a JOIN pg_collation c ON c.oid = a.attcollation
      JOIN pg_namespace n ON n.oid = c.collnamespace
      WHERE a.attrelid = to_regclass(format('%I.%I', ?::text, ?::text)) AND a.attname = ?::name
      """;

  /**
   * Unicode has cased letters in its first two planes only. The lower case matters as the gate of a
   * {@code citext} column applies it to rows and keys before it folds them.
   */
  private static final String CASES =
      """
      SELECT * FROM (
        SELECT c, pg_catalog.upper(c COLLATE %s) COLLATE "C" AS in_row,
          pg_catalog.upper(c) AS in_key, pg_catalog.lower(c) AS lowered
        FROM (SELECT pg_catalog.chr(n) AS c FROM pg_catalog.generate_series(1, 131071) n
          WHERE n NOT BETWEEN 55296 AND 57343 OFFSET 0) characters) cases
      WHERE in_row <> c OR in_key <> c OR lowered <> c
      """;

  /** The mark that Unicode's normal forms put before all others. */
  private static final String FIRST_MARK = "\u0334";

  private static final int LAST_ASCII = 127;

  private final BitSet strays = new BitSet();
  private final BitSet traces = new BitSet();
  private final @Nullable String whyNone;

  /** What decides how the server changes the case of one column. Equal rules act alike. */
  record Rules(String collation, String version, String encoding, boolean overloaded) {
    /** Returns none if there is no such column of a text type. */
    static List<Rules> of(SqlConnection sql, String schema, String table, String column)
        throws SQLException {
      return sql.rows(
          RULES,
          row -> new Rules(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)),
          schema,
          table,
          column);
    }
  }

  private record Cases(String character, String inRow, String inKey, String lowered) {}

  private CaseCoverage(@Nullable String whyNone) {
    this.whyNone = whyNone;
  }

  static CaseCoverage none(String why) {
    return new CaseCoverage(why);
  }

  static CaseCoverage read(SqlConnection sql, Rules rules) throws SQLException {
    if (!rules.encoding.equals("UTF8")) {
      return none("the database's encoding is " + rules.encoding + ", not UTF8");
    }
    if (rules.overloaded) {
      return none("the database has a function upper of its own");
    }
    CaseCoverage coverage = new CaseCoverage(null);
    for (Cases cases :
        sql.rows(
            CASES.formatted(rules.collation),
            row ->
                new Cases(
                    row.getString(1), row.getString(2), row.getString(3), row.getString(4)))) {
      if (!coverage.learn(cases)) {
        return none(
            "the server changes the case of '%s' in an unknown way, under the collation %s"
                .formatted(cases.character, rules.collation));
      }
    }
    return coverage;
  }

  /** Returns false for a stray that would leave even keys of ASCII uncovered. */
  private boolean learn(Cases cases) {
    int character = cases.character.codePointAt(0);
    String folded = foldWithin(cases.character);
    boolean lowerStrays = !foldWithin(cases.lowered).equals(folded);
    if (lowerStrays || !foldWithin(cases.inKey).equals(folded)) {
      strays.set(character);
    }
    String inRow = foldWithin(cases.inRow);
    if (lowerStrays || !inRow.equals(folded)) {
      // Any character of it would do. The last is the iota, which spares the vowel before it.
      int trace = inRow.codePoints().filter(c -> c > LAST_ASCII).reduce(-1, (first, last) -> last);
      if (trace < 0) {
        return false;
      }
      traces.set(trace);
    }
    return character > LAST_ASCII || !strays.get(character);
  }

  /** Folds a part of a text, whose spaces are not cut off. */
  private static String foldWithin(String part) {
    return TextKeys.fold("|" + part + "|");
  }

  /** Returns why no key at all is covered, or null if most are. */
  public @Nullable String whyNone() {
    return whyNone;
  }

  /** Returns whether every row that equals the key, case aside, has the same fold. */
  public boolean covers(String key) {
    if (whyNone != null) {
      return false;
    }
    for (int i = 0; i < key.length(); i++) {
      if (key.charAt(i) > LAST_ASCII) {
        return coversUnicode(key);
      }
    }
    return true;
  }

  private boolean coversUnicode(String key) {
    String folded = TextKeys.fold(key);
    return key.codePoints().noneMatch(strays::get)
        && folded.codePoints().noneMatch(c -> traces.get(c) || mayBeReordered(c))
        // For In, Spring Data changes the case of the keys itself, in the JVM's locale.
        && TextKeys.fold(key.toUpperCase(Locale.getDefault())).equals(folded);
  }

  private static boolean mayBeReordered(int c) {
    return Character.getType(c) == Character.COMBINING_SPACING_MARK
        && !Normalizer.isNormalized(Character.toString(c) + FIRST_MARK, Normalizer.Form.NFD);
  }
}
