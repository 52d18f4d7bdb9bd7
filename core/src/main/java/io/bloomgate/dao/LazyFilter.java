package io.bloomgate.dao;

import io.bloomgate.internal.Bits;
import org.jspecify.annotations.Nullable;

/** A filter of a fixed size that takes no memory until its first hash. Thread-safe. */
final class LazyFilter {
  private static final int PROBES = 4;

  private final long bytes;

  /** Not volatile: a reader that needs a hash is ordered after its add by other means. */
  private @Nullable Bits bits;

  LazyFilter(long bytes) {
    this.bytes = bytes;
  }

  synchronized void add(long hash) {
    Bits target = bits;
    if (target == null) {
      target = new Bits(PROBES, Math.max(1, bytes / (8 * PROBES)));
      bits = target;
    }
    target.addAtomically(hash);
  }

  boolean mightContain(long hash) {
    Bits current = bits;
    return current != null && current.mightContain(hash);
  }

  long sizeInBytes() {
    Bits current = bits;
    return current == null ? 0 : current.sizeInBytes();
  }
}
