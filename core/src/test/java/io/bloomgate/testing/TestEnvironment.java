package io.bloomgate.testing;

import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.util.Random;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

/**
 * The upkeep's environment in a test: a thread of its own, and the same seeds in each run, so that
 * the same keys are false positives. {@code -Dbloomgate.seed} chooses others.
 */
public class TestEnvironment implements UpkeepEnvironment {
  private final ScheduledExecutorService executor = DaemonThreads.dedicated();
  private final Random seeds = new Random(Long.getLong("bloomgate.seed", 1));
  private final Consumer<RebuildStep> onStep;

  public TestEnvironment() {
    this(step -> {});
  }

  /** Runs {@code onStep} on the rebuild's thread, at each step of each rebuild. */
  public TestEnvironment(Consumer<RebuildStep> onStep) {
    this.onStep = onStep;
  }

  /** As the constructor, but the rebuilds take turns with those of all stores. */
  public static TestEnvironment onSharedThreads(Consumer<RebuildStep> onStep) {
    return new TestEnvironment(onStep) {
      @Override
      public void execute(Runnable task) {
        UpkeepEnvironment.shared().execute(task);
      }
    };
  }

  @Override
  public ScheduledExecutorService executor() {
    return executor;
  }

  @Override
  public long newSeed() {
    return seeds.nextLong();
  }

  @Override
  public void reached(RebuildStep step) {
    onStep.accept(step);
  }
}
