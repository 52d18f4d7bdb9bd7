package io.bloomgate.dao.internal.jdbc;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Replaces each character of a text by what a database has given for it. Immutable. */
final class CodePointTable implements UnaryOperator<String> {
  /** The replacement of {@code c} lies from {@code starts[c]} to {@code starts[c + 1]}. */
  private final String replacements;

  private final int[] starts;
  private final @Nullable String beyondBmp;

  private CodePointTable(String replacements, int[] starts, @Nullable String beyondBmp) {
    this.replacements = replacements;
    this.starts = starts;
    this.beyondBmp = beyondBmp;
  }

  /** Reads ascending code points, each with its replacement. See {@link Builder#build}. */
  static CodePointTable read(SqlConnection sql, String query, @Nullable String beyondBmp)
      throws SQLException {
    Builder builder = new Builder();
    sql.stream(query, 0, row -> builder.put(row.getInt(1), row.getString(2)));
    return builder.build(beyondBmp);
  }

  @Override
  public String apply(String text) {
    StringBuilder replaced = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
        throw new IllegalArgumentException("Text has an unpaired surrogate at index " + i);
      } else if (beyondBmp != null && !Character.isBmpCodePoint(c)) {
        replaced.append(beyondBmp);
      } else if (c + 1 < starts.length) {
        replaced.append(replacements, starts[c], starts[c + 1]);
      } else {
        replaced.appendCodePoint(c);
      }
      i += Character.charCount(c);
    }
    return replaced.toString();
  }

  /** Takes code points in ascending order. One that is left out stands for itself. */
  static final class Builder {
    private final StringBuilder replacements = new StringBuilder();
    private int[] starts = new int[1 << 16];
    private int next;

    void put(int codePoint, String replacement) {
      if (codePoint < next) {
        throw new IllegalStateException("The database's characters are not in order");
      }
      if (codePoint + 1 >= starts.length) {
        starts = Arrays.copyOf(starts, 2 * codePoint);
      }
      for (; next <= codePoint; next++) {
        replacements.append(next == codePoint ? replacement : Character.toString(next));
        starts[next + 1] = replacements.length();
      }
    }

    /** {@code beyondBmp}, unless null, replaces every character beyond U+FFFF. */
    CodePointTable build(@Nullable String beyondBmp) {
      return new CodePointTable(
          replacements.toString(), Arrays.copyOf(starts, next + 1), beyondBmp);
    }
  }
}
