package io.bloomgate.bench.scenario;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.harness.Work;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.rocksdb.RocksDBException;

/** The work of the calls that write. Each step reads its last write back. */
final class Writes {
  static final int BATCH_KEYS = 100;

  /** A key to write, with the value of entry {@code index}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would be timed.
  record Put(int index, byte[] key, byte[] value, boolean isNew) {}

  /** The call by which each entry is written. */
  enum Call {
    PUT,
    PUT_IF_ABSENT,
    MAP_PUT,
    COMPUTE,
    DELETE
  }

  private Writes() {}

  /** Returns the dataset's own entries. */
  static Supplier<Put> stored(Dataset data, IntSupplier indexes) {
    return () -> {
      int index = indexes.getAsInt();
      return new Put(index, data.key(index), data.value(index), false);
    };
  }

  /** Returns stored entries, of which none comes twice before all came once. */
  static Supplier<Put> stored(Dataset data) {
    return stored(data, Draws.shuffled(data.size(), data.seed() + 7));
  }

  /** Returns entries that were never stored, in random order; see {@link Dataset#freshKey}. */
  static Supplier<Put> fresh(Dataset data, int firstLap) {
    IntSupplier indexes = Draws.shuffled(data.size(), data.seed() + 8);
    AtomicLong made = new AtomicLong();
    return () -> {
      int index = indexes.getAsInt();
      int lap = firstLap + (int) (made.getAndIncrement() / data.size());
      return new Put(index, data.freshKey(index, lap), data.value(index), true);
    };
  }

  /** Returns entries of which 90% are new, and the others are stored. */
  static Supplier<Put> mostlyFresh(Dataset data) {
    SplittableRandom random = new SplittableRandom(data.seed());
    Supplier<Put> fresh = fresh(data, 0);
    Supplier<Put> stored = stored(data);
    return () -> (random.nextDouble() < 0.9 ? fresh : stored).get();
  }

  static Work each(Engine engine, Dataset data, Call call, Supplier<Put> source) {
    return new Work(
        operations -> {
          Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
          List<Put> puts = Stream.generate(source).limit(operations).toList();
          return () -> {
            for (Put put : puts) {
              write(client, data, call, put);
            }
            readBack(client, data, puts, call != Call.DELETE);
          };
        });
  }

  private static void write(Client<byte[]> client, Dataset data, Call call, Put put)
      throws RocksDBException {
    switch (call) {
      case PUT -> client.put(put.key, put.value);
      case DELETE -> client.delete(put.key);
      case PUT_IF_ABSENT ->
          Answers.require(
              client.putIfAbsent(put.key, put.value) == put.isNew, "putIfAbsent misjudged a key");
      case MAP_PUT ->
          Answers.require(
              (client.mapPut(put.key, put.value) == null) == put.isNew,
              "put misjudged the old value");
      case COMPUTE ->
          client.compute(
              put.key,
              old -> {
                Answers.requireEntry(data, put.index, old);
                // The store would not write a value that is unchanged.
                int last = put.value.length - 1;
                if (last >= Dataset.MIN_VALUE_BYTES) {
                  put.value[last] = (byte) (requireNonNull(old)[last] + 1);
                }
                return put.value;
              });
    }
  }

  /** Batches of new entries, or with {@code ifAbsent} of mostly new ones. */
  static Work batches(Engine engine, Dataset data, boolean ifAbsent) {
    Supplier<Put> source = ifAbsent ? mostlyFresh(data) : fresh(data, 0);
    return new Work(
        operations -> {
          Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
          List<Put> puts = Stream.generate(source).limit((long) operations * BATCH_KEYS).toList();
          List<List<byte[]>> keys =
              Lists.partition(puts.stream().map(Put::key).toList(), BATCH_KEYS);
          List<List<byte[]>> values =
              Lists.partition(puts.stream().map(Put::value).toList(), BATCH_KEYS);
          return () -> {
            for (int batch = 0; batch < operations; batch++) {
              if (!ifAbsent) {
                client.putAll(keys.get(batch), values.get(batch));
                continue;
              }
              boolean[] stored = client.putAllIfAbsent(keys.get(batch), values.get(batch));
              for (int i = 0; i < BATCH_KEYS; i++) {
                Answers.require(
                    stored[i] == puts.get(batch * BATCH_KEYS + i).isNew,
                    "putAllIfAbsent misjudged a key");
              }
            }
            readBack(client, data, puts, true);
          };
        });
  }

  /**
   * Adds 1 to counters that lie between the stored keys. The first and last merge of a step go to a
   * counter of its own, whose sum no other thread can change.
   */
  static Work merges(Engine engine, Dataset data) {
    IntSupplier indexes = Draws.shuffled(data.size(), data.seed() + 8);
    AtomicInteger steps = new AtomicInteger();
    byte[] one = Codec.counter().encode(1L);
    return new Work(
        operations -> {
          Client<byte[]> client = engine.client(Codec.bytes(), Long.BYTES);
          byte[] own = data.freshKey(0, steps.incrementAndGet());
          byte[][] keys = new byte[operations][];
          Arrays.setAll(
              keys, i -> i == 0 || i == operations - 1 ? own : data.absentKey(indexes.getAsInt()));
          byte[] sum = Codec.counter().encode(Math.min(2L, operations));
          return () -> {
            for (byte[] key : keys) {
              client.merge(key, one);
            }
            Answers.require(Arrays.equals(client.get(own), sum), "a counter has the wrong sum");
          };
        });
  }

  private static void readBack(Client<byte[]> client, Dataset data, List<Put> puts, boolean stored)
      throws RocksDBException {
    Put last = puts.get(puts.size() - 1);
    if (stored) {
      Answers.requireEntry(data, last.index, client.get(last.key));
    } else {
      Answers.require(!client.contains(last.key), "a deleted key was found");
    }
  }
}
