package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.segment.Probe;

/** What the gate has decided about one key, and what it needs to count the backend's answer. */
public final class Lookup {
  /** The one lookup with that reason. Compare with {@code ==}, as for {@link Probe#ABSENT}. */
  public static final Lookup SKIPPED = new Lookup(Reason.SKIPPED, 0, Probe.ABSENT, 0, 0);

  final Reason reason;
  private final long hash;

  /** The filter's "maybe", if that is the reason. */
  final Probe probe;

  /** For a check of an "absent" answer, the version of the filter at its start. */
  final long startVersion;

  /** When the lookup began, if it is timed. */
  final long startNanos;

  /** Why a key does or does not go to the backend. */
  enum Reason {
    /** It is surely absent, and does not go. */
    SKIPPED,
    /** The filter cannot rule it out. */
    MAYBE,
    /** The filter was not asked. */
    NOT_FILTERED,
    /** The filter lacks it, but the feed would not confirm that it has reported every key. */
    FENCE_DECLINED,
    /** It goes after all, although the filter has counted it as skipped already. */
    COUNTED_AS_SKIPPED,
    /** The filter lacks it, and the spot check wants to see that the backend does too. */
    SPOT_CHECK,
    /** It counts as skipped, but in shadow mode the backend answers everything. */
    SHADOW;

    /** Returns whether the backend's answer shows if the filter's "absent" was right. */
    boolean isCheck() {
      return this == SPOT_CHECK || this == SHADOW;
    }

    /** Returns whether somebody wants to know how long the backend takes over an absent key. */
    boolean isTimed() {
      return isCheck() || this == FENCE_DECLINED;
    }
  }

  Lookup(Reason reason, long hash, Probe probe, long startVersion, long startNanos) {
    this.reason = reason;
    this.hash = hash;
    this.probe = probe;
    this.startVersion = startVersion;
    this.startNanos = startNanos;
  }

  public long hash() {
    return hash;
  }
}
