package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.KeyScan;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.background.DaemonThreads;
import java.lang.System.Logger.Level;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Runs the user's key scan, and makes sure that one which went wrong never counts as complete. */
final class ScanRunner<K> {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final String RETURNED_EARLY =
      "the key scan returned before it had given every key; make it wait for its last key";

  private final String name;
  private final KeyScan<K> scan;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final PendingKeys pending;

  private volatile boolean returnsEarly;

  /** Guarded by this. */
  private @Nullable Thread scanning;

  ScanRunner(
      String name, KeyScan<K> scan, KeyEncoder<K> encoder, Segments segments, PendingKeys pending) {
    this.name = name;
    this.scan = scan;
    this.encoder = encoder;
    this.segments = segments;
    this.pending = pending;
  }

  /**
   * Gives the target the hash of every key that is there or may yet be, until it returns false.
   * {@code onRead} hears the length of each that came from the backend.
   */
  void run(IntConsumer onRead, LongPredicate target) throws Exception {
    requireTrusted();
    try (PendingKeys.Snapshot open = pending.snapshot()) {
      run(new GuardedSink(onRead, target), open);
    }
  }

  private void run(GuardedSink sink, PendingKeys.Snapshot open) throws Exception {
    setScanning(Thread.currentThread());
    try {
      scan.forEach(sink);
      sink.finish();
    } catch (Exception e) {
      if (!sink.isUnwanted()) {
        throw e;
      }
      return;
    } finally {
      sink.stop();
      setScanning(null);
    }
    open.forEach(sink::pass);
  }

  private synchronized void setScanning(@Nullable Thread thread) {
    scanning = thread;
  }

  /**
   * A scan of a closed gate ends at its next key. One that waits for long instead is interrupted.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The task cannot fail.
  synchronized void close() {
    if (scanning != null) {
      DaemonThreads.TIMER.schedule(this::interruptIfWaiting, 2, TimeUnit.SECONDS);
    }
  }

  /** Only a wait is interrupted: during file I/O, that would close an embedded database's files. */
  private synchronized void interruptIfWaiting() {
    Thread thread = scanning;
    if (thread != null
        && (thread.getState() == Thread.State.WAITING
            || thread.getState() == Thread.State.TIMED_WAITING)) {
      thread.interrupt();
    }
  }

  /** Throws if a scan that counted as complete has turned out not to be. */
  void requireTrusted() {
    if (returnsEarly) {
      throw new GateException(name + " passes everything through: " + RETURNED_EARLY);
    }
  }

  private synchronized void distrust() {
    if (!returnsEarly) {
      segments.stopFiltering(RETURNED_EARLY);
      returnsEarly = true;
      LOG.log(Level.ERROR, name + " passes everything through: " + RETURNED_EARLY);
    }
  }

  /**
   * What the user's scan gives its keys to. It remembers what it throws, because the scan may
   * swallow that and return as if it were done. It also notices a key that comes after the scan has
   * returned.
   */
  private final class GuardedSink implements Consumer<K> {

    private final IntConsumer onRead;
    private final LongPredicate target;

    // Guarded by this.
    private boolean stopped;
    private boolean finished;
    private boolean unwanted;
    private @Nullable Throwable failure;

    GuardedSink(IntConsumer onRead, LongPredicate target) {
      this.onRead = onRead;
      this.target = target;
    }

    @Override
    public synchronized void accept(@Nullable K key) {
      if (finished) {
        distrust();
      }
      if (!stopped && key != null) {
        take(key);
      }
      if (stopped) {
        throw new CancellationException("The gate takes no more keys from this scan");
      }
    }

    private void take(K key) {
      try {
        byte[] bytes = encoder.encode(key);
        onRead.accept(bytes.length);
        pass(segments.hash(bytes));
        stopped = unwanted;
      } catch (RuntimeException | Error e) {
        failure = e;
        stopped = true;
        throw e;
      }
    }

    synchronized void pass(long hash) {
      unwanted = unwanted || !target.test(hash);
    }

    synchronized void finish() {
      if (stopped) {
        throw new GateException("The key scan swallowed an exception: " + failure, failure);
      }
      finished = true;
      stopped = true;
    }

    synchronized void stop() {
      stopped = true;
    }

    synchronized boolean isUnwanted() {
      return unwanted;
    }
  }
}
