package io.bloomgate.bench.duel;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.BenchException;
import org.jspecify.annotations.Nullable;

/** Checks of answers that no {@link io.bloomgate.bench.data.Lookups} foresees. */
public final class Answers {
  private Answers() {}

  public static void require(boolean right, String otherwise) {
    if (!right) {
      throw new BenchException("wrong answer: %s", otherwise);
    }
  }

  static void requireEntry(int index, byte @Nullable [] value) {
    require(value != null && Dataset.indexIn(value) == index, "a key did not give its own value");
  }
}
