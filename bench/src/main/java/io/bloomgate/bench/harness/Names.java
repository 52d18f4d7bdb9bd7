package io.bloomgate.bench.harness;

import java.util.Locale;

/** Names on the command line. */
public final class Names {
  private Names() {}

  /** Returns {@code SAME_MEMORY} as {@code same-memory}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
