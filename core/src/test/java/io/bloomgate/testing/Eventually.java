package io.bloomgate.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Awaitility with the settings that all tests share. */
public final class Eventually {
  /** Long enough for a busy machine. Only a failing test ever waits that long. */
  public static final Duration LIMIT = Duration.ofMinutes(2);

  private Eventually() {}

  /** Polls often and at once, on the caller's thread, whose transaction the condition may need. */
  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .atMost(LIMIT)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .dontCatchUncaughtExceptions();
  }

  public static void await(String what, Callable<Boolean> condition) {
    await(what).until(condition);
  }
}
