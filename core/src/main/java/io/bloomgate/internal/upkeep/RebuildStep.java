package io.bloomgate.internal.upkeep;

/** The points that a rebuild passes, in their order. */
public enum RebuildStep {
  LOG_STARTED,
  EARLIER_WRITES_ENDED,
  SCANNED,
  READY_TO_PUBLISH
}
