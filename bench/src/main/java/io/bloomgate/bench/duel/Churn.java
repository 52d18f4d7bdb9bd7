package io.bloomgate.bench.duel;

import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Order;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Replaces the oldest keys by new ones. Of ten operations, four delete, four put, one reads a
 * deleted key and one a live key.
 */
public record Churn() implements Scenario {
  @Override
  public Work work(Side side) {
    return new Window(side);
  }

  /** What a read must find depends on every earlier operation. */
  @Override
  public boolean isForOneThread() {
    return true;
  }

  /** The live keys, as a window that slides over the stored keys and then over fresh ones. */
  private static final class Window implements Work {
    private final Dataset data;
    private final Client<byte[]> client;
    private final IntUnaryOperator order;
    private final SplittableRandom random;
    private long oldest;
    private long next;
    private int phase;

    Window(Side side) {
      data = side.data();
      client = side.client();
      order = Order.RANDOM.over(data.size(), data.seed());
      random = new SplittableRandom(data.seed());
      next = data.size();
    }

    @Override
    public Step prepare(int operations) {
      List<Step> steps = Stream.generate(this::operation).limit(operations).toList();
      return () -> {
        for (Step step : steps) {
          step.run();
        }
      };
    }

    private Step operation() {
      phase = phase % 10 + 1;
      if (phase == 9) {
        // Recently deleted keys are the hardest for a filter: their bits are still set.
        byte[] key = key(random.nextLong(Math.max(0, oldest - data.size()), oldest));
        return () -> Answers.require(client.get(key) == null, "a deleted key was found");
      }
      if (phase == 10) {
        long live = random.nextLong(oldest, next);
        byte[] key = key(live);
        int index = index(live);
        return () -> Answers.requireEntry(index, client.get(key));
      }
      if (phase % 2 == 1) {
        byte[] key = key(oldest++);
        return () -> client.delete(key);
      }
      byte[] value = data.value(index(next));
      byte[] key = key(next++);
      return () -> client.put(key, value);
    }

    private int index(long position) {
      return order.applyAsInt((int) (position % data.size()));
    }

    private byte[] key(long position) {
      int lap = (int) (position / data.size());
      return lap == 0 ? data.key(index(position)) : data.freshKey(index(position), lap - 1);
    }
  }
}
