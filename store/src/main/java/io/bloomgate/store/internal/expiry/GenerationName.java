package io.bloomgate.store.internal.expiry;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of a column family that holds one generation of another's entries.
 *
 * @param family the name that users know
 * @param number higher for a newer generation
 */
public record GenerationName(String family, long number) {
  private static final Pattern NAME =
      Pattern.compile("bloomgate\\.generation\\.([1-9]\\d{0,17})\\.(.*)", Pattern.DOTALL);

  /** Returns null if that is the name of an ordinary column family. */
  public static @Nullable GenerationName parse(String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches()
        ? new GenerationName(parts.group(2), Long.parseLong(parts.group(1)))
        : null;
  }

  @Override
  public String toString() {
    return "bloomgate.generation." + number + "." + family;
  }
}
