package io.bloomgate.store.internal.saved;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Decides when a running store saves its filters. Not thread-safe.
 *
 * <p>A save is <i>due</i> when it would spare a crash enough reading. Under load that is a share of
 * the database. Once writes have paused, any change is worth it, as the store may stay as it is for
 * long.
 *
 * <p>A save must also be <i>paid for</i>. Each byte that RocksDB writes to its tables and blob
 * files earns a small share of a byte, and each save spends its size. So a store that is idle stops
 * saving, and one whose filters are large against its data saves seldom. Under load, the price of
 * one save is held back for the next pause.
 *
 * <p>What is only in the WAL is read three times after a crash: by the check for damage, by
 * RocksDB, and as a table by the catch-up. So a pause also <i>flushes</i> the memtables. An early
 * flush makes compactions a little more frequent, and is therefore rationed too.
 */
final class SavePolicy {
  /** How long no write must have come for that to count as a pause. */
  static final long PAUSE_NANOS = SECONDS.toNanos(10);

  /** Reading less than this after a crash takes no time worth saving. */
  static final long SMALL_BYTES = 4 << 20;

  private static final long BUSY_BYTES = 32 << 20;
  private static final int BUSY_SHARE = 128;
  private static final int WRITTEN_PER_SAVED_BYTE = 25;
  private static final long WRITTEN_PER_FLUSH = 1L << 30;

  private long written;
  private long saved;
  private long writtenAtNextFlush;

  /**
   * What a store looks like, in bytes.
   *
   * @param stored its tables and blob files
   * @param uncovered those of them that the saved filters do not cover
   * @param rebuilt whether its filters have been rebuilt since they were saved
   * @param filters what a save would write
   */
  record Sizes(long stored, long uncovered, boolean rebuilt, long filters) {}

  void countWritten(long bytes) {
    written += bytes;
  }

  void countSaved(long bytes) {
    saved += bytes;
  }

  boolean shouldSave(Sizes sizes, boolean paused) {
    // Filters from before a rebuild would need that rebuild again.
    long toRead = paused && sizes.rebuilt ? sizes.stored : sizes.uncovered;
    boolean due =
        paused
            ? toRead > 0 && sizes.stored >= SMALL_BYTES
            : toRead >= Math.max(BUSY_BYTES, sizes.stored / BUSY_SHARE);
    return due && saved + (paused ? 1 : 2) * sizes.filters <= written / WRITTEN_PER_SAVED_BYTE;
  }

  /** Returns whether a store whose writes have paused should flush, and counts that it does. */
  boolean takeFlush(long unflushedBytes) {
    if (unflushedBytes < SMALL_BYTES || written < writtenAtNextFlush) {
      return false;
    }
    writtenAtNextFlush = written + WRITTEN_PER_FLUSH;
    return true;
  }
}
