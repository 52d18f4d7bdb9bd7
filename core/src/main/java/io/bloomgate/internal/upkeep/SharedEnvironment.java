package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.background.DaemonThreads;
import java.util.concurrent.ScheduledExecutorService;

/** The real environment of all gates whose scans are local. They take turns on a few threads. */
final class SharedEnvironment implements UpkeepEnvironment {
  static final UpkeepEnvironment INSTANCE = new SharedEnvironment();

  private final Turns turns =
      new Turns(DaemonThreads.SHARED_THREADS, DaemonThreads.UNLIMITED, this);

  private SharedEnvironment() {}

  @Override
  public ScheduledExecutorService executor() {
    return DaemonThreads.SHARED;
  }

  @Override
  public void execute(Runnable task) {
    turns.execute(task);
  }
}
