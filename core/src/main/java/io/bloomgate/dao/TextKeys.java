package io.bloomgate.dao;

import java.text.Normalizer;
import java.util.Locale;

/** The normalizer that a gate on {@link JdbcKeys#utf8} starts from unless it is given another. */
public final class TextKeys {
  /** Letters that collations equate with plain ones, but that Unicode does not decompose. */
  private static final String LETTERS = "æœøđðłħŧıßþ";

  private static final String[] SPELLINGS = {
    "ae", "oe", "o", "d", "d", "l", "h", "t", "i", "ss", "th"
  };

  private static final String SMALL_KANA = "ぁぃぅぇぉっゃゅょゎゕゖ";
  private static final String FULL_KANA = "あいうえおつやゆよわかけ";
  private static final int KATAKANA_TO_HIRAGANA = 'ぁ' - 'ァ';

  private TextKeys() {}

  /**
   * Removes case, accents, width, the type and size of kana, the script of digits, invisible
   * characters, and spaces at either end. Punctuation and inner spaces stay.
   *
   * <p>That covers a backend which pads or trims its keys, or ignores the case of ASCII letters. It
   * is no database's collation: each of those equates some texts that this tells apart.
   */
  public static String fold(String text) {
    boolean lowerCase = true;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~') {
        return foldUnicode(text);
      }
      lowerCase &= c < 'A' || c > 'Z';
    }
    return (lowerCase ? text : text.toLowerCase(Locale.ROOT)).trim();
  }

  private static String foldUnicode(String text) {
    StringBuilder folded = new StringBuilder(text.length());
    Normalizer.normalize(text, Normalizer.Form.NFKD)
        .codePoints()
        .filter(c -> !isIgnorable(c))
        .map(c -> Character.toLowerCase(Character.toUpperCase(c)))
        .forEach(c -> append(folded, c));
    return folded.toString().trim();
  }

  private static boolean isIgnorable(int c) {
    int type = Character.getType(c);
    // The middle dot is what the accent of ŀ decomposes to.
    return c == '·'
        || type == Character.NON_SPACING_MARK
        || type == Character.ENCLOSING_MARK
        || type == Character.FORMAT
        || type == Character.CONTROL;
  }

  private static void append(StringBuilder folded, int c) {
    int letter = LETTERS.indexOf(c);
    if (letter >= 0) {
      folded.append(SPELLINGS[letter]);
    } else if (Character.isDigit(c)) {
      folded.append(Character.digit(c, 10));
    } else {
      int plain = c >= 'ァ' && c <= 'ヶ' ? c + KATAKANA_TO_HIRAGANA : c;
      int small = SMALL_KANA.indexOf(plain);
      folded.appendCodePoint(small < 0 ? plain : FULL_KANA.charAt(small));
    }
  }
}
