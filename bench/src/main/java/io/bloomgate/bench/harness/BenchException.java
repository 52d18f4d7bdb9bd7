package io.bloomgate.bench.harness;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** A failure whose message is all that the user needs: bad input, or a wrong answer. */
public final class BenchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  @FormatMethod
  public BenchException(String format, Object... args) {
    super(String.format(Locale.ROOT, format, args));
  }

  /** Throws if the thread was interrupted, which is how Ctrl-C reaches a running command. */
  public static void throwIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new BenchException("interrupted");
    }
  }
}
