package io.bloomgate.internal.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The lock of one {@link LiveTable}, split into stripes so that writers seldom wait for each other.
 *
 * <p>An add holds one stripe: that of the filter's block which it changes, so the bits need no
 * atomic instructions. Whatever must be ordered against all adds holds every stripe, in ascending
 * order. Each stripe also keeps its own counts and its own {@link WriteEpoch}.
 *
 * <p>The stripes are monitors, because taking one can never run out of heap.
 */
final class WriteLocks {
  private static final int STRIPES = 16;

  /** Its monitor guards its fields. */
  static final class Stripe {
    WriteEpoch epoch = new WriteEpoch();
    long adds;
    long bytes;
  }

  private final Stripe[] stripes =
      Stream.generate(Stripe::new).limit(STRIPES).toArray(Stripe[]::new);

  /** Guarded by all stripes together. */
  private final List<WriteEpoch> closedEpochs = new ArrayList<>();

  Stripe stripe(int anyNumber) {
    return stripes[anyNumber & (STRIPES - 1)];
  }

  /** Runs the action while no add is in progress. */
  <T> T withAll(Supplier<T> action) {
    return withAllFrom(0, action);
  }

  private <T> T withAllFrom(int first, Supplier<T> action) {
    if (first == STRIPES) {
      return action.get();
    }
    synchronized (stripes[first]) {
      return withAllFrom(first + 1, action);
    }
  }

  /** Closes the epochs that have writes going on, and returns those with all earlier such ones. */
  List<WriteEpoch> closeEpochs() {
    return withAll(
        () -> {
          closedEpochs.removeIf(WriteEpoch::allEnded);
          for (Stripe stripe : stripes) {
            if (!stripe.epoch.allEnded()) {
              WriteEpoch next = new WriteEpoch();
              closedEpochs.add(stripe.epoch);
              stripe.epoch = next;
            }
          }
          return List.copyOf(closedEpochs);
        });
  }

  long sum(ToLongFunction<Stripe> count) {
    long sum = 0;
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        sum += count.applyAsLong(stripe);
      }
    }
    return sum;
  }
}
