package io.bloomgate.bench.experiment;

import io.bloomgate.bench.contender.Finder;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Stint;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.rocksdb.RocksDBException;

/**
 * One contender's way through a stream of lookups. Each run goes on where the last one stopped, so
 * that no contender is timed on keys that it has just seen.
 */
public final class LookupLoop {
  /** Enough lookups to hide a read of the clock, and few enough to stop near a deadline. */
  private static final int CHUNK = 512;

  private final Finder db;
  private final Lookups lookups;
  private final long chunks;
  private final AtomicLong nextChunk = new AtomicLong();

  public LookupLoop(Finder db, Lookups lookups) {
    this.db = db;
    this.lookups = lookups;
    this.chunks = (lookups.size() - 1L) / CHUNK + 1;
  }

  /** Runs about {@code count} lookups, or until the time is up. Returns how many it ran. */
  int run(int count, Duration limit) throws RocksDBException {
    long deadline = System.nanoTime() + limit.toNanos();
    int done = 0;
    do {
      BenchException.throwIfInterrupted();
      done += runChunk();
    } while (done < count && System.nanoTime() - deadline < 0);
    return done;
  }

  /**
   * Returns the nanoseconds between two answers, all threads together. The first quarter of the
   * turn is not timed: it refills the CPU's caches, which the previous contender has taken over.
   */
  public double time(Parallel helpers, int threads, Duration turn) throws Exception {
    long now = System.nanoTime();
    long timedFrom = now + turn.toNanos() / 4;
    long end = now + turn.toNanos();
    Callable<Stint> stint =
        () -> {
          // A thread that has had to wait for a core must not work uncounted beside timed ones.
          if (System.nanoTime() - timedFrom < 0) {
            runUntil(timedFrom);
          }
          long start = System.nanoTime();
          long done = runUntil(end);
          return new Stint(start, System.nanoTime(), done);
        };
    return Stint.nanosEach(helpers.run(Collections.nCopies(threads, stint)));
  }

  private long runUntil(long deadline) throws RocksDBException {
    long done = 0;
    do {
      // A stream may be shorter than a chunk.
      for (long goal = done + CHUNK; done < goal; ) {
        done += runChunk();
      }
    } while (System.nanoTime() - deadline < 0);
    return done;
  }

  /** Times each lookup on its own for one turn, two reads of the clock included. */
  public Histogram latencies(Duration turn) throws RocksDBException {
    Histogram histogram = new Histogram(3);
    long deadline = System.nanoTime() + turn.toNanos();
    do {
      int from = nextChunk();
      for (int step = from; step < Math.min(from + CHUNK, lookups.size()); step++) {
        long start = System.nanoTime();
        db.lookUp(lookups, step, step + 1);
        histogram.recordValue(System.nanoTime() - start);
      }
    } while (System.nanoTime() - deadline < 0);
    return histogram;
  }

  private int nextChunk() {
    return (int) (nextChunk.getAndIncrement() % chunks) * CHUNK;
  }

  private int runChunk() throws RocksDBException {
    int from = nextChunk();
    int to = Math.min(from + CHUNK, lookups.size());
    db.lookUp(lookups, from, to);
    return to - from;
  }
}
