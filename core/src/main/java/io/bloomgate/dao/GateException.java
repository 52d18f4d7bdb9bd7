package io.bloomgate.dao;

import org.jspecify.annotations.Nullable;

/** Says why a gate cannot filter. Lookups and writes never throw it. */
public final class GateException extends RuntimeException {
  private static final long serialVersionUID = 1;

  GateException(String message) {
    super(message);
  }

  GateException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
