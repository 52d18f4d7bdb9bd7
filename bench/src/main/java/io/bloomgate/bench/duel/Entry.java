package io.bloomgate.bench.duel;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A key to write, with the value of entry {@code index}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would be timed.
record Entry(int index, byte[] key, byte[] value, boolean isNew) {
  /** Stored entries, of which none comes twice before all came once. */
  static Supplier<Entry> stored(Dataset data) {
    IntSupplier indexes = Draws.shuffled(data.size(), data.seed() + 7);
    return () -> {
      int index = indexes.getAsInt();
      return new Entry(index, data.key(index), data.value(index), false);
    };
  }

  /** Entries that were never stored, in random order. */
  static Supplier<Entry> fresh(Dataset data) {
    return fresh(data, 0);
  }

  static Supplier<Entry> fresh(Dataset data, int firstLap) {
    IntSupplier indexes = Draws.shuffled(data.size(), data.seed() + 8);
    AtomicLong made = new AtomicLong();
    return () -> {
      int index = indexes.getAsInt();
      int lap = firstLap + (int) (made.getAndIncrement() / data.size());
      return new Entry(index, data.freshKey(index, lap), data.value(index), true);
    };
  }

  static List<Entry> take(int count, Supplier<Entry> entries) {
    return Stream.generate(entries).limit(count).toList();
  }
}
