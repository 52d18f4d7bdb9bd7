package io.bloomgate.spring;

/** Says why a method cannot be gated safely. */
final class NotGated extends Exception {
  private static final long serialVersionUID = 1;

  NotGated(String reason) {
    super(reason, null, false, false);
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
