package io.bloomgate.internal.segment;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the filter says about a key: that it is surely absent, or that the backend must be asked. No
 * lookup allocates one, since each segment has its own "maybe".
 */
public final class Probe {
  /**
   * Compare with {@code ==}, which the JIT folds into the filter's own branch. A method call here
   * would add a null check that prevents that, and costs a tenth of a skipped lookup.
   */
  public static final Probe ABSENT = new Probe(null);

  private final @Nullable Segment segment;

  Probe(@Nullable Segment segment) {
    this.segment = segment;
  }

  /** Returns the segment that said "maybe", against which the backend's answer is counted. */
  public Segment segment() {
    return Objects.requireNonNull(segment, "A skipped lookup has no answer to count");
  }
}
