package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Spells one position out of many as text, the way an arithmetic decoder does. Each choice shares
 * the remaining positions among its pieces by weight, and appends the piece that holds ours. So
 * common prefixes are as uneven as the weights, and a later position always sorts later.
 */
final class KeySpeller {
  /** Each letter is a fifth rarer than the one before it. */
  private static final String BY_FREQUENCY = "etaoinsrhldcumfpgwybvkxjqz";

  private static final WeightedTexts AFTER_VOWEL = letters(0.2);
  private static final WeightedTexts AFTER_CONSONANT = letters(3);

  private final StringBuilder text = new StringBuilder(96);
  private long offset;
  private long size;

  KeySpeller(long position, long positions) {
    this.offset = position;
    this.size = positions;
  }

  KeySpeller choose(WeightedTexts choices) {
    int choice = choices.holding(offset, size);
    long start = choices.start(choice, size);
    size = choices.start(choice + 1, size) - start;
    offset -= start;
    return append(choices.text(choice));
  }

  /** Appends pronounceable letters until no other position shares the text. */
  KeySpeller word() {
    boolean afterVowel = true;
    while (size > 1) {
      choose(afterVowel ? AFTER_VOWEL : AFTER_CONSONANT);
      afterVowel = isVowel(text.charAt(text.length() - 1));
    }
    return this;
  }

  /** Appends the rank among the positions that share the text, in ten digits. */
  KeySpeller number() {
    String digits = Long.toString(offset);
    return append("0".repeat(10 - digits.length())).append(digits);
  }

  KeySpeller append(String piece) {
    text.append(piece);
    return this;
  }

  String text() {
    return text.toString();
  }

  byte[] bytes() {
    return text().getBytes(US_ASCII);
  }

  private static WeightedTexts letters(double vowelBias) {
    SortedMap<String, Double> weights = new TreeMap<>();
    for (int rank = 0; rank < BY_FREQUENCY.length(); rank++) {
      char letter = BY_FREQUENCY.charAt(rank);
      weights.put(String.valueOf(letter), Math.pow(0.8, rank) * (isVowel(letter) ? vowelBias : 1));
    }
    return new WeightedTexts(weights);
  }

  private static boolean isVowel(char letter) {
    return "aeiou".indexOf(letter) >= 0;
  }
}
