package io.bloomgate.store.internal;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.generation.Generations;
import io.bloomgate.store.internal.expiry.ExpiryRecord.Writes;

/** The column family that holds what an {@link ExpiringFamily} was given in one stretch of time. */
final class Generation implements Generations.Part {
  final long number;
  final GatedFamily family;
  private final Segments segments;

  // Guarded by the lock of the GenerationLog.
  Writes writes;
  int snapshots;

  Generation(long number, GatedFamily family, Writes writes) {
    this.number = number;
    this.family = family;
    this.segments = family.segments();
    this.writes = writes;
  }

  @Override
  public Segments segments() {
    return segments;
  }
}
