package io.bloomgate.bench.harness;

import java.util.Locale;

/** Figures as text. NaN stands for "not measured" and is printed as {@code n/a}. */
public final class Units {
  private static final String UNKNOWN = "n/a";

  private Units() {}

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** At least three significant digits, and no exponent. */
  public static String number(double value) {
    return withUnit(value, "");
  }

  public static String ratio(double ratio) {
    return withUnit(ratio, "x");
  }

  public static String percent(double share) {
    return withUnit(100 * share, "%");
  }

  public static String time(double nanos) {
    if (nanos < 1e6) {
      return withUnit(nanos, " ns");
    }
    return nanos < 1e9 ? withUnit(nanos / 1e6, " ms") : withUnit(nanos / 1e9, " s");
  }

  public static String bytes(double bytes) {
    if (bytes < 1 << 10) {
      return withUnit(bytes, " B");
    }
    return bytes < 1 << 20
        ? withUnit(bytes / (1 << 10), " KiB")
        : withUnit(bytes / (1 << 20), " MiB");
  }

  private static String withUnit(double value, String unit) {
    if (!Double.isFinite(value)) {
      return UNKNOWN;
    }
    int decimals = value == 0 ? 0 : Math.max(0, 2 - (int) Math.floor(Math.log10(Math.abs(value))));
    return String.format(Locale.ROOT, "%,." + decimals + "f", value) + unit;
  }
}
