package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.dao.GateException;
import io.bloomgate.internal.Segments;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Applies what a change feed says to the segments, which it starts when the feed does. */
final class FeedListener<K> implements ChangeFeed.Listener<K> {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private final String name;
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final BooleanSupplier rebuildMayDropKeys;

  private volatile ChangeFeed.@Nullable Subscription subscription;
  private volatile boolean closed;

  // Guarded by this.
  private @Nullable Runnable resume;
  private @Nullable String loss;
  private boolean started;

  FeedListener(
      String name, KeyEncoder<K> encoder, Segments segments, BooleanSupplier rebuildMayDropKeys) {
    this.name = name;
    this.encoder = encoder;
    this.segments = segments;
    this.rebuildMayDropKeys = rebuildMayDropKeys;
    this.resume = segments.passThrough("the change feed has not started");
  }

  void subscribe(ChangeFeed<K> feed) {
    ChangeFeed.Subscription made = feed.subscribe(this);
    synchronized (this) {
      subscription = made;
      notifyAll();
    }
  }

  @Override
  public synchronized void started() {
    if (closed) {
      return;
    }
    if (started) {
      segments.invalidate();
    } else {
      started = true;
      segments.start();
    }
    caughtUp();
  }

  @Override
  public void added(K key) {
    learn(key, false);
  }

  @Override
  public void addedAndVisible(K key) {
    learn(key, true);
  }

  private void learn(K key, boolean visible) {
    try {
      // A lookup of a key that has no bytes goes to the backend anyway.
      byte[] bytes = closed ? null : encoder.tryEncodeReported(key);
      if (bytes != null && visible && rebuildMayDropKeys.getAsBoolean()) {
        segments.add(bytes, segments.hash(bytes));
      } else if (bytes != null) {
        segments.kept().add(segments.hash(bytes));
      }
    } catch (RuntimeException | Error e) {
      // The feed may go on as if the key had arrived.
      segments.stopFiltering("a key from the change feed was lost to an error");
      throw e;
    }
  }

  @Override
  public synchronized void lost(String reason) {
    if (closed) {
      return;
    }
    Level level = loss == null ? Level.WARNING : Level.DEBUG;
    loss = "the change feed is lost: " + reason;
    replaceSuspension(segments.passThrough(loss));
    LOG.log(level, name + " passes everything through, as " + loss);
  }

  @Override
  public synchronized void caughtUp() {
    if (started) {
      loss = null;
      replaceSuspension(null);
    } else {
      started();
    }
  }

  private void replaceSuspension(@Nullable Runnable next) {
    if (resume != null) {
      resume.run();
    }
    resume = next;
    notifyAll();
  }

  boolean fence(boolean mayWait) {
    ChangeFeed.Subscription current = subscription;
    try {
      return current != null && current.fence(mayWait);
    } catch (RuntimeException e) {
      LOG.log(Level.DEBUG, name + ": the change feed's fence failed", e);
      return false;
    }
  }

  void backendTook(long nanos) {
    ChangeFeed.Subscription current = subscription;
    if (current != null) {
      current.backendTook(nanos);
    }
  }

  boolean catchUp() {
    ChangeFeed.Subscription current = subscription;
    return current != null && current.catchUp();
  }

  void beforeScan() throws InterruptedException {
    ChangeFeed.Subscription current;
    synchronized (this) {
      // A feed may start, and so cause a scan, before it has returned its subscription.
      while (subscription == null && !closed) {
        wait();
      }
      current = subscription;
    }
    if (current != null) {
      current.beforeScan();
    }
  }

  /** Waits until the feed reports. Returns false on a time-out. */
  synchronized boolean await(long timeoutNanos, boolean failIfLost) throws InterruptedException {
    long start = System.nanoTime();
    while (resume != null && !closed) {
      if (failIfLost && loss != null) {
        throw new GateException(name + " passes everything through, as " + loss);
      }
      long left = timeoutNanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }

  void close() {
    ChangeFeed.Subscription ending;
    synchronized (this) {
      closed = true;
      ending = subscription;
      subscription = null;
      notifyAll();
    }
    // Outside the lock, as the feed may wait for a thread that is calling this listener.
    if (ending != null) {
      ending.close();
    }
  }
}
