package io.bloomgate.store.internal.saved;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.internal.background.BackOff;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Watches a store that is open for writing, and saves its filters when the {@link SavePolicy} says
 * so. Thread-safe.
 *
 * <p>It looks at the store's present state now and then, so writes cost nothing more, and no signal
 * can be lost. A look at a store that has not changed reads two counters and the MANIFEST's length.
 * A save waits for the disk, so it does not run on the threads of upkeep, but on two that all
 * stores share.
 */
public final class BackgroundSaves {

  private static final long BUSY_INTERVAL_NANOS = MILLISECONDS.toNanos(200);
  private static final long IDLE_INTERVAL_NANOS = SECONDS.toNanos(2);
  private static final ScheduledExecutorService THREADS =
      DaemonThreads.create("bloomgate-save", 2, 2 * IDLE_INTERVAL_NANOS);

  /** A save must not take the last of the disk from RocksDB. */
  private static final long SPARE_DISK_BYTES = 128 << 20;

  /** All that the decision to save depends on. */
  private record Seen(Path manifest, long manifestBytes, long versions, boolean paused) {}

  private final RocksHandle rocks;
  private final UpkeepEnvironment environment;
  private final CatchUp catchUp;
  private final SavePolicy policy = new SavePolicy();
  private final FilterSaver saver;
  private volatile boolean stopped;
  private volatile @Nullable Future<?> timer;

  // Guarded by this.
  private final BackOff retries = new BackOff(Duration.ofSeconds(1), Duration.ofMinutes(10));
  private long sequence;
  private long lastWriteNanos;
  private boolean written;
  private boolean failing;
  private @Nullable Seen seen;

  public BackgroundSaves(RocksHandle rocks, UpkeepEnvironment environment, CatchUp catchUp) {
    this.rocks = rocks;
    this.environment = environment;
    this.catchUp = catchUp;
    this.saver = new FilterSaver(rocks, policy);
  }

  /** Takes in a family that may filter, before its upkeep starts and before it is written to. */
  public void add(RocksFamily family, OrderedFilters filters, boolean loaded) {
    saver.add(family, filters, loaded);
  }

  public void remove(RocksFamily dropped) {
    saver.remove(dropped);
  }

  /**
   * Call after a column family is created or dropped. RocksDB then stores its options anew, which
   * after a crash would look like another program's open. Does not wait for a save in progress.
   */
  public void optionsChanged() {
    try {
      saver.renewCoverage();
    } catch (IOException e) {
      // The next look tries again, and warns.
      StoreLog.LOG.log(Level.DEBUG, "Cannot renew the coverage in " + rocks.directory(), e);
    }
  }

  /** Call once the families are added, and before the first write. */
  public synchronized void start(SavedFilters.Loaded loaded) {
    sequence = rocks.latestSequence();
    lastWriteNanos = environment.nanoTime();
    try {
      saver.adopt(loaded);
    } catch (IOException e) {
      warn(e);
    }
    lookIn(BUSY_INTERVAL_NANOS);
  }

  private void lookIn(long nanos) {
    timer = THREADS.schedule(this::runTask, nanos, NANOSECONDS);
    if (stopped) {
      stop();
    }
  }

  private synchronized void runTask() {
    long delay = IDLE_INTERVAL_NANOS;
    try {
      delay = look() ? IDLE_INTERVAL_NANOS : BUSY_INTERVAL_NANOS;
      failing = false;
      retries.reset();
    } catch (RuntimeException | Error e) {
      delay = retries.nextNanos();
      warn(e);
    } finally {
      lookIn(delay);
    }
  }

  private void warn(Throwable cause) {
    if (!stopped) {
      StoreLog.LOG.log(
          failing ? Level.DEBUG : Level.WARNING,
          "Cannot save the filters of " + rocks.directory() + ", so a crash may cost a longer scan",
          cause);
    }
    failing = true;
  }

  /** Does what is due now. Returns whether writes have paused. */
  public synchronized boolean look() {
    return rocks.call(
        "save the filters of",
        () -> {
          boolean paused = hasPaused();
          Path manifest = DatabaseFiles.manifest(rocks.directory());
          // A MANIFEST that has just been replaced has the length 0 here.
          Seen now = new Seen(manifest, manifest.toFile().length(), saver.versions(), paused);
          if (!now.equals(seen) && !stopped) {
            policy.countSaved(saver.renewCoverage());
            if (catchUp.isDone() && !rocks.mayHideWrites()) {
              flushAndSaveIfDue(paused);
              seen = now;
            }
          }
          return paused;
        });
  }

  private boolean hasPaused() {
    long latest = rocks.latestSequence();
    if (latest != sequence) {
      sequence = latest;
      lastWriteNanos = environment.nanoTime();
      written = true;
      // Even if no other look comes before the next pause, that pause is news.
      seen = seen != null && seen.paused ? null : seen;
    }
    return environment.nanoTime() - lastWriteNanos >= SavePolicy.PAUSE_NANOS;
  }

  private void flushAndSaveIfDue(boolean paused) throws IOException {
    SavePolicy.Sizes sizes = saver.measure();
    if (paused && written) {
      long unflushed = saver.unflushedBytes();
      if (hasRoomFor(unflushed) && policy.takeFlush(unflushed)) {
        saver.flush();
        sizes = saver.measure();
      }
    }
    if (policy.shouldSave(sizes, paused)
        && (written || !saver.needsFlush())
        && hasRoomFor(sizes.filters())) {
      try {
        saver.save();
      } catch (IOException e) {
        policy.countSaved(sizes.filters());
        throw e;
      }
    }
  }

  private boolean hasRoomFor(long bytes) {
    return rocks.directory().toFile().getUsableSpace() > bytes + SPARE_DISK_BYTES;
  }

  /** Saves the complete filters now, whether or not that is due. */
  public synchronized void saveNow() {
    rocks.requireWritable();
    rocks.call(
        "save the filters of",
        () -> {
          saver.save();
          return true;
        });
  }

  /** Starts no further save. One that has begun holds the database open until it ends. */
  public void stop() {
    stopped = true;
    Future<?> next = timer;
    if (next != null) {
      next.cancel(false);
    }
  }
}
