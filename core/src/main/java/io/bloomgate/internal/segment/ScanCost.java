package io.bloomgate.internal.segment;

/** What a scan takes of its backend: the bytes that it reads, and the time that it works. */
public record ScanCost(long bytes, long nanos) {
  /** For keys that no scan has timed: about what RocksDB takes for a small entry. */
  public static final long NANOS_PER_KEY = 300;

  /** Also the cost of a segment that this process has yet to measure. */
  public static final ScanCost NONE = new ScanCost(0, 0);

  /**
   * Each entry that is written or read counts as this many bytes besides its key and value, which
   * is about what a log record or a table adds to them.
   */
  public static final int ENTRY_BYTES = 16;

  public ScanCost plus(ScanCost other) {
    return new ScanCost(bytes + other.bytes, nanos + other.nanos);
  }

  public ScanCost times(double factor) {
    return new ScanCost((long) Math.ceil(bytes * factor), (long) Math.ceil(nanos * factor));
  }
}
