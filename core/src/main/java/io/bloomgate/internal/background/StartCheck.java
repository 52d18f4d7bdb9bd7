package io.bloomgate.internal.background;

import java.lang.System.Logger.Level;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Checks a backend as a gate is built, without letting a slow or locked one hold up the start. */
public final class StartCheck {
  private static final long SECONDS = 2;

  private StartCheck() {}

  /**
   * Throws the check's refusal if that comes within two seconds. Any other outcome is left to the
   * background work, which repeats the check.
   */
  public static void run(
      ExecutorService executor, Class<? extends RuntimeException> refusal, Callable<?> check) {
    try {
      executor.submit(check).get(SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      if (refusal.isInstance(e.getCause())) {
        // The caller's stack says which gate it is, and that of the check's thread does not.
        throw refusal.cast(e.getCause().fillInStackTrace());
      }
      System.getLogger("io.bloomgate").log(Level.DEBUG, "The backend will be checked later", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
