package io.bloomgate.bench.harness;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** A failure whose message is all that the user needs: bad input, or a wrong answer. */
public final class BenchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  @FormatMethod
  public BenchException(String format, Object... args) {
    super(String.format(Locale.ROOT, format, args));
  }

  /** Returns what to tell the user about any failure. */
  public static String describe(Throwable e) {
    // A library may report an interrupt as any exception, and leaves the flag set.
    if (e instanceof InterruptedException || Thread.currentThread().isInterrupted()) {
      return "interrupted";
    }
    if (e instanceof OutOfMemoryError) {
      return "out of memory: give java a larger -Xmx, or use fewer keys";
    }
    // Bloomgate's own exceptions have messages that are written for the user.
    return e.getClass().getName().startsWith("io.bloomgate.")
        ? String.valueOf(e.getMessage())
        : Throwables.getRootCause(e).toString();
  }

  /** Throws if the thread was interrupted, which is how Ctrl-C reaches a running command. */
  public static void throwIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new BenchException("interrupted");
    }
  }
}
