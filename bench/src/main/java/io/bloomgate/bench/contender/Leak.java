package io.bloomgate.bench.contender;

/**
 * How well a filter held. Unlike a false-positive rate, this counts lookups that were passed
 * through too, so a gate cannot look better by judging fewer.
 *
 * @param absent lookups of absent keys
 * @param unskipped those among them that went on to RocksDB
 */
public record Leak(long absent, long unskipped) {
  public static final Leak NONE = new Leak(0, 0);

  /** Returns the share that went on to RocksDB, or NaN if nothing was looked up. */
  public double rate() {
    return (double) unskipped / (double) absent;
  }

  public Leak plus(Leak other) {
    return new Leak(absent + other.absent, unskipped + other.unskipped);
  }
}
