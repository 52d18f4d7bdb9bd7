package io.bloomgate.internal.background;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Background threads that never keep the JVM alive. Those of the executors end when they have been
 * idle for a second, so an executor needs no shutdown.
 */
public final class DaemonThreads {
  /** How many local scans run at a time: a quarter of the cores, from one to four. */
  public static final int SHARED_THREADS =
      Math.max(1, Math.min(4, Runtime.getRuntime().availableProcessors() / 4));

  /** For the background work of all backends that are local. */
  public static final ScheduledExecutorService SHARED = create(SHARED_THREADS);

  /** Starts each task at once. */
  public static final Executor UNLIMITED =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> daemon("bloomgate-upkeep", task));

  /** For delayed tasks that take no time. The JDK's own timer would pin our class loader. */
  public static final ScheduledExecutorService TIMER = create(1);

  private DaemonThreads() {}

  /** Returns a new executor, for a backend whose scans may hang and must not hold up others. */
  public static ScheduledExecutorService dedicated() {
    // A user's scan may load classes, and its thread is often started by the timer that all share.
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    ScheduledThreadPoolExecutor executor = create(1);
    executor.setThreadFactory(
        task -> {
          Thread thread = daemon("bloomgate-upkeep", task);
          thread.setContextClassLoader(loader);
          return thread;
        });
    return executor;
  }

  /** Returns a background thread that is not started yet. */
  public static Thread daemon(String name, Runnable task) {
    // An inherited thread-local could carry a caller's transaction into a scan.
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Returns a task that starts over whenever the heap runs out, until it ends otherwise. With a
   * full heap even the handling of an error fails, which would end a thread that nobody restarts.
   */
  public static Runnable outlastingFullHeap(Runnable task) {
    return () -> {
      while (true) {
        try {
          task.run();
          return;
        } catch (OutOfMemoryError e) {
          LockSupport.parkNanos(100_000_000);
        }
      }
    };
  }

  private static ScheduledThreadPoolExecutor create(int threads) {
    return create("bloomgate-upkeep", threads, TimeUnit.SECONDS.toNanos(1));
  }

  /** Returns a new executor whose threads end when they have been idle for that long. */
  public static ScheduledThreadPoolExecutor create(String name, int threads, long idleNanos) {
    ScheduledThreadPoolExecutor executor =
        new ScheduledThreadPoolExecutor(threads, task -> daemon(name, task));
    executor.setKeepAliveTime(idleNanos, TimeUnit.NANOSECONDS);
    executor.allowCoreThreadTimeOut(true);
    executor.setRemoveOnCancelPolicy(true);
    return executor;
  }
}
