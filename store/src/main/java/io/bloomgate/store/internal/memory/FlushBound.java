package io.bloomgate.store.internal.memory;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A bound on bytes that writes bring and that only a flush frees, such as those of memtables.
 * Thread-safe.
 *
 * <p>RocksDB's own {@code WriteBufferManager} flushes only the database that is being written. Once
 * idle databases hold its memory, a busy one flushes after every few writes. This bound flushes
 * whichever holder is best.
 *
 * <p>Writers add an estimate of what they have written, and ask RocksDB nothing. They do not hear
 * of the flushes that RocksDB makes by itself, so the sum is usually too high. When it reaches six
 * eighths of the limit, a background thread measures every holder, and flushes one after another
 * until the true sum is at five eighths. Writers wait only above the limit itself, and only while
 * that thread is at work.
 *
 * <p>The holder to flush is the one with the highest product of size and age, where age is the
 * bytes that all holders have been given since it was last empty. By size alone, many small idle
 * holders would stay for good, and leave a busy one ever less room. By age alone, a holder of a few
 * keys would be flushed again and again to free nothing.
 */
final class FlushBound {
  /** After this a waiting writer goes on, so that one stuck disk cannot stop all other stores. */
  private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Something that holds such bytes. Only the background thread calls its methods. */
  abstract static class Holder {
    // Guarded by the bound.
    private long bytes;
    private long emptiedAt;

    /** Returns the bytes that it holds, or more. The bound keeps its own count if that is lower. */
    abstract long measure();

    /** Frees the bytes. If that fails they count no more, as nothing else would free them. */
    abstract void flush();
  }

  private final long limit;
  private final Executor executor;

  // Guarded by this.
  private final Set<Holder> holders = new LinkedHashSet<>();
  private long total;
  private long everAdded;
  private boolean working;

  /** {@code executor} runs one task at a time. */
  FlushBound(long limit, Executor executor) {
    this.limit = limit;
    this.executor = executor;
  }

  synchronized void join(Holder holder) {
    holders.add(holder);
  }

  synchronized void leave(Holder holder) {
    if (holders.remove(holder)) {
      total -= holder.bytes;
      notifyAll();
    }
  }

  /** Counts bytes that have been written. Waits if the bound is exceeded. */
  synchronized void add(Holder holder, long bytes) {
    if (!holders.contains(holder)) {
      return;
    }
    if (holder.bytes == 0) {
      holder.emptiedAt = everAdded;
    }
    holder.bytes += bytes;
    total += bytes;
    everAdded += bytes;
    if (total > limit / 8 * 6 && !working) {
      executor.execute(this::work);
      working = true;
    }
    if (total > limit) {
      awaitRoom();
    }
  }

  private synchronized void awaitRoom() {
    long end = System.nanoTime() + LONGEST_WAIT_NANOS;
    try {
      while (working && total > limit && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Makes one flush, and then lets the executor's other bound have a turn. */
  private void work() {
    boolean goesOn = false;
    try {
      Holder next = measureAndChoose();
      if (next != null) {
        flush(List.of(next), next::flush);
        executor.execute(this::work);
        goesOn = true;
      }
    } finally {
      synchronized (this) {
        working = goesOn;
        notifyAll();
      }
    }
  }

  /** Returns the holder to flush, or null if the bytes are few enough. */
  private @Nullable Holder measureAndChoose() {
    List<Holder> all;
    synchronized (this) {
      all = List.copyOf(holders);
    }
    all.forEach(this::measure);
    synchronized (this) {
      notifyAll();
      Holder best = null;
      for (Holder holder : holders) {
        if (score(holder) > (best == null ? 0 : score(best))) {
          best = holder;
        }
      }
      return total > limit / 8 * 5 ? best : null;
    }
  }

  private void measure(Holder holder) {
    long counted = bytesOf(holder);
    if (counted > 0) {
      lower(holder, counted, Math.min(counted, holder.measure()));
    }
  }

  /** Runs a flush that frees what these holders have now. Call on the executor. */
  void flush(List<? extends Holder> flushed, Runnable flush) {
    long[] counted = flushed.stream().mapToLong(this::bytesOf).toArray();
    flush.run();
    for (int i = 0; i < counted.length; i++) {
      lower(flushed.get(i), counted[i], 0);
    }
  }

  private synchronized long bytesOf(Holder holder) {
    return holder.bytes;
  }

  /** Corrects an earlier count, and keeps what writers have added since. */
  private synchronized void lower(Holder holder, long from, long to) {
    if (holders.contains(holder)) {
      holder.bytes -= from - to;
      total -= from - to;
      if (to <= from / 2) {
        // It has been flushed, if only by RocksDB.
        holder.emptiedAt = everAdded - holder.bytes;
      }
    }
  }

  private synchronized double score(Holder holder) {
    return (double) holder.bytes * (everAdded - holder.emptiedAt + 1);
  }
}
