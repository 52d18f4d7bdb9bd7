package io.bloomgate.spring.internal.repository;

/** Says why a method cannot be gated safely. */
public final class NotGated extends Exception {
  private static final long serialVersionUID = 1;

  public NotGated(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
