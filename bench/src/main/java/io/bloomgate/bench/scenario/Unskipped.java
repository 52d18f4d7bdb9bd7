package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.LookupStream;
import org.rocksdb.RocksDBException;

/**
 * The absent lookups that went on to RocksDB. Unlike a false-positive rate, this counts those that
 * were passed through too, so a gate cannot look better by judging fewer.
 */
record Unskipped(long absent, long unskipped) {
  static final Unskipped NONE = new Unskipped(0, 0);

  /** Runs all the lookups, and counts. */
  static Unskipped count(GateEngine gate, LookupStream lookups) throws RocksDBException {
    long skippedBefore = gate.store().stats().skipped();
    LookupLoop.getEach(gate, lookups);
    long absent = lookups.absentBefore(lookups.size());
    return new Unskipped(absent, absent - (gate.store().stats().skipped() - skippedBefore));
  }

  /** Returns the share that went on to RocksDB, or NaN if nothing was looked up. */
  double rate() {
    return (double) unskipped / (double) absent;
  }

  Unskipped plus(Unskipped other) {
    return new Unskipped(absent + other.absent, unskipped + other.unskipped);
  }
}
