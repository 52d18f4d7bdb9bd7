package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.harness.Work;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Replaces the oldest keys by new ones. Of ten operations, four delete, four put, one reads a
 * deleted key and one a live key.
 */
final class Churn implements Work.Source {
  private final Dataset data;
  private final Client<byte[]> client;
  private final IntUnaryOperator order;
  private final SplittableRandom random;

  // The live keys are a window that slides over the stored keys, and then over fresh ones.
  private long oldest;
  private long next;
  private int phase;

  Churn(Engine engine, Dataset data) {
    this.data = data;
    client = engine.client(Codec.bytes(), data.valueBytes());
    order = KeyOrder.RANDOM.over(data.size(), data.seed());
    random = new SplittableRandom(data.seed());
    next = data.size();
  }

  @Override
  public Work.Step prepare(int operations) {
    List<Work.Step> steps = Stream.generate(this::operation).limit(operations).toList();
    return () -> {
      for (Work.Step step : steps) {
        step.run();
      }
    };
  }

  private Work.Step operation() {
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
      return () -> Answers.requireEntry(data, index, client.get(key));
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
