package io.bloomgate.bench.harness;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option that is a positive count, such as {@code 500}, {@code 20k} or {@code 1.5M}. */
public final class CountConverter implements ITypeConverter<Integer> {
  private static final Pattern FORM = Pattern.compile("(\\d+(?:\\.\\d+)?)([km]?)");
  private static final BigDecimal MAX = BigDecimal.valueOf(1_000_000_000);

  @Override
  public Integer convert(String text) {
    Matcher form = FORM.matcher(text.toLowerCase(Locale.ROOT));
    if (form.matches()) {
      int zeros = form.group(2).isEmpty() ? 0 : form.group(2).equals("k") ? 3 : 6;
      BigDecimal count = new BigDecimal(form.group(1)).movePointRight(zeros).stripTrailingZeros();
      if (count.signum() > 0 && count.scale() <= 0 && count.compareTo(MAX) <= 0) {
        return count.intValueExact();
      }
    }
    throw new TypeConversionException(
        "'" + text + "' is not a count (positive, and at most 1000M), such as 500, 20k or 1.5M");
  }
}
