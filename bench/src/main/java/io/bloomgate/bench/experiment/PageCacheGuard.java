package io.bloomgate.bench.experiment;

import io.bloomgate.bench.harness.Rounds;

/**
 * Keeps turns that should read from the page cache honest. A system may drop cached pages at any
 * time, which would slow the peers and flatter Bloomgate, so a turn that read the disk is run
 * again.
 */
public final class PageCacheGuard {
  /** What loading a few classes may read. */
  private static final int TOLERATED_BYTES = 64 << 10;

  /** Data that does not fit in memory would otherwise be read in full for every turn. */
  private static final int MAX_REFILLS = 4;

  /** Reads the data back into the page cache. */
  @FunctionalInterface
  public interface Refill {
    void run() throws Exception;
  }

  private final Refill refill;
  private int refills;
  private int turnsFromDisk;

  public PageCacheGuard(Refill refill) {
    this.refill = refill;
  }

  public <T> T run(Rounds.Task<T> turn) throws Exception {
    while (true) {
      double before = DiskCounter.bytesRead();
      T result = turn.run();
      boolean readDisk = DiskCounter.bytesRead() - before > TOLERATED_BYTES;
      if (!readDisk) {
        return result;
      }
      if (refills == MAX_REFILLS) {
        turnsFromDisk++;
        return result;
      }
      refills++;
      refill.run();
    }
  }

  /** Returns the turns that read the disk, and were kept all the same. */
  public int turnsFromDisk() {
    return turnsFromDisk;
  }
}
