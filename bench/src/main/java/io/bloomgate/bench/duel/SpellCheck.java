package io.bloomgate.bench.duel;

import io.bloomgate.Codec;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.data.Order;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** {@code contains} of each word of one list, as a {@code String}, in a store of another. */
public record SpellCheck(Lookups words) implements Scenario {
  /** Shuffles the words, since a text is not sorted as a word list is. */
  public static SpellCheck of(Dataset dictionary, List<byte[]> words) {
    IntUnaryOperator order = Order.RANDOM.over(words.size(), dictionary.seed());
    return new SpellCheck(
        Lookups.of(
            dictionary, IntStream.range(0, words.size()).map(order).mapToObj(words::get).toList()));
  }

  @Override
  public Work work(Side side) {
    return Reads.contains(side, Codec.utf8(), KeyFeed.repeating(words, Codec.utf8()));
  }

  @Override
  public boolean isStateless() {
    return true;
  }
}
