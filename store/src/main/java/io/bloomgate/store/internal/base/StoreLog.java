package io.bloomgate.store.internal.base;

/** The store's logger, under the name that the manual gives. */
public final class StoreLog {
  public static final System.Logger LOG = System.getLogger("io.bloomgate.store");

  private StoreLog() {}
}
