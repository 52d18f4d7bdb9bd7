package io.bloomgate.bench.duel;

import io.bloomgate.Codec;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.data.Lookups;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** Hands out lookups with their keys as objects, as a caller would hold them. */
@FunctionalInterface
interface KeyFeed<K> {
  /** Long keys would otherwise fill the heap. */
  int MAX_REPEATED_BYTES = 256 << 20;

  /** Lookups that start at step {@code first}, and wrap around at the end. */
  record Slice<K>(Lookups lookups, List<K> keys, int first) {
    static <K> Slice<K> of(Lookups lookups, Codec<K> codec) {
      List<K> keys = new ArrayList<>(lookups.size());
      for (int step = 0; step < lookups.size(); step++) {
        keys.add(codec.decode(lookups.key(step)));
      }
      return new Slice<>(lookups, keys, 0);
    }

    int after(int step) {
      return step + 1 == lookups.size() ? 0 : step + 1;
    }
  }

  Slice<K> next(int count);

  /** Goes round and round the same lookups. */
  static <K> KeyFeed<K> repeating(Lookups lookups, Codec<K> codec) {
    List<K> keys = Slice.of(lookups, codec).keys();
    AtomicLong used = new AtomicLong();
    return count -> new Slice<>(lookups, keys, (int) (used.getAndAdd(count) % lookups.size()));
  }

  /** Makes new lookups each time, so that no cache can learn the stream. */
  static <K> KeyFeed<K> endless(IntFunction<Lookups> source, Codec<K> codec) {
    return count -> Slice.of(source.apply(count), codec);
  }

  /** Absent keys from all over the range. */
  static <K> KeyFeed<K> absent(Dataset data, Codec<K> codec) {
    int count =
        Math.min(Lookups.lengthFor(data.size()), MAX_REPEATED_BYTES / data.absentKey(0).length);
    return repeating(Lookups.uniform(data, count, 1), codec);
  }

  /** Stored keys, of which none is read twice before all were read once. */
  static <K> KeyFeed<K> present(Dataset data, Codec<K> codec) {
    return endless(Lookups.endless(data, 0, Draws.shuffled(data.size(), data.seed())), codec);
  }
}
