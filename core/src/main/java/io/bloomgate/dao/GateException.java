package io.bloomgate.dao;

import org.jspecify.annotations.Nullable;

/** Says why a gate cannot filter. Lookups and writes never throw it. */
public final class GateException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** For a scan or a change feed that refuses its backend. The message should give the fix. */
  public GateException(String message) {
    super(message);
  }

  /** As {@link #GateException(String)}, with a cause. */
  public GateException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
