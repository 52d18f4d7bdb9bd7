package io.bloomgate.bench.experiment;

import io.bloomgate.bench.contender.Lineup;
import io.bloomgate.bench.harness.Rounds;

/**
 * Keeps turns that should read from the page cache honest. A system may drop cached pages at any
 * time, which would slow the peers and flatter Bloomgate, so a turn that read the disk is run
 * again.
 */
final class PageCacheGuard {
  /** What loading a few classes may read. */
  private static final int TOLERATED_BYTES = 64 << 10;

  /** Data that does not fit in memory would otherwise be read in full for every turn. */
  private static final int MAX_REFILLS = 4;

  private final Lineup lineup;
  private int refills;
  private int turnsFromDisk;

  PageCacheGuard(Lineup lineup) {
    this.lineup = lineup;
  }

  double run(Rounds.Task<Double> turn) throws Exception {
    while (true) {
      double before = DiskCounter.bytesRead();
      double nanos = turn.run();
      boolean readDisk = DiskCounter.bytesRead() - before > TOLERATED_BYTES;
      if (!readDisk || lineup.readsDirectly()) {
        return nanos;
      }
      if (refills == MAX_REFILLS) {
        turnsFromDisk++;
        return nanos;
      }
      refills++;
      lineup.fillPageCache();
    }
  }

  /** Returns the turns that read the disk, and were kept all the same. */
  int turnsFromDisk() {
    return turnsFromDisk;
  }
}
