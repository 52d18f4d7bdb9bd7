package io.bloomgate.bench.duel;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.data.Lookups;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** The work of the calls that only read. */
final class Reads {
  static final int GET_ALL_KEYS = 64;

  private Reads() {}

  @FunctionalInterface
  private interface Read<K> {
    void run(Client<K> client, K key, Lookups lookups, int step) throws RocksDBException;
  }

  static <K> Work get(Side side, Codec<K> codec, KeyFeed<K> feed) {
    return each(
        side, codec, feed, (client, key, lookups, step) -> lookups.check(step, client.get(key)));
  }

  static <K> Work contains(Side side, Codec<K> codec, KeyFeed<K> feed) {
    return each(
        side,
        codec,
        feed,
        (client, key, lookups, step) -> lookups.checkPresence(step, client.contains(key)));
  }

  static <K> Work mapGet(Side side, Codec<K> codec, KeyFeed<K> feed) {
    return each(
        side, codec, feed, (client, key, lookups, step) -> lookups.check(step, client.mapGet(key)));
  }

  private static <K> Work each(Side side, Codec<K> codec, KeyFeed<K> feed, Read<K> read) {
    return operations -> {
      Client<K> client = side.client(codec);
      KeyFeed.Slice<K> slice = feed.next(operations);
      return () -> {
        for (int i = 0, step = slice.first(); i < operations; i++, step = slice.after(step)) {
          read.run(client, slice.keys().get(step), slice.lookups(), step);
        }
      };
    };
  }

  static <K> Work getAll(Side side, Codec<K> codec, KeyFeed<K> feed) {
    return operations -> {
      Client<K> client = side.client(codec);
      KeyFeed.Slice<K> slice = feed.next(operations * GET_ALL_KEYS);
      List<K> keys = new ArrayList<>(GET_ALL_KEYS);
      return () -> {
        int step = slice.first();
        for (int call = 0; call < operations; call++) {
          keys.clear();
          for (int next = step; keys.size() < GET_ALL_KEYS; next = slice.after(next)) {
            keys.add(slice.keys().get(next));
          }
          List<byte @Nullable []> values = client.getAll(keys);
          for (int i = 0; i < GET_ALL_KEYS; i++, step = slice.after(step)) {
            slice.lookups().check(step, values.get(i));
          }
        }
      };
    };
  }

  /** Gets, whose stored keys follow Zipf's law, with the caches filled beforehand. */
  static Work zipfian(Side side, double absentShare) throws Exception {
    Dataset data = side.data();
    IntSupplier popular = Draws.zipfian(data.size(), data.seed());
    Work fill =
        get(side, Codec.bytes(), KeyFeed.endless(Lookups.endless(data, 0, popular), Codec.bytes()));
    side.fillCaches(fill);
    return get(
        side,
        Codec.bytes(),
        KeyFeed.endless(Lookups.endless(data, absentShare, popular), Codec.bytes()));
  }

  /** Scans of {@code length} entries, or of all if there are fewer, from random starts. */
  static Work scan(Side side, int length) {
    Dataset data = side.data();
    int limit = Math.min(length, data.size());
    IntSupplier starts = Draws.shuffled(data.size() - limit + 1, data.seed());
    return operations -> {
      Client<byte[]> client = side.client();
      int[] firsts = IntStream.generate(starts).limit(operations).toArray();
      List<byte[]> keys = Arrays.stream(firsts).mapToObj(data::key).toList();
      return () -> {
        for (int i = 0; i < operations; i++) {
          int[] expected = {firsts[i]};
          client.scan(keys.get(i), limit, value -> Answers.requireEntry(expected[0]++, value));
          Answers.require(expected[0] == firsts[i] + limit, "a scan ended early");
        }
      };
    };
  }
}
