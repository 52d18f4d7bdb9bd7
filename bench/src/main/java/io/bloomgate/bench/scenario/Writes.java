package io.bloomgate.bench.scenario;

import com.google.common.collect.Lists;
import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.harness.Work;
import java.util.List;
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

  static Work each(Engine engine, Dataset data, Call call, Supplier<Put> source) {
    return new Work(
        operations -> {
          Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
          List<Put> puts = Stream.generate(source).limit(operations).toList();
          return () -> {
            for (Put put : puts) {
              write(client, call, put);
            }
            readBack(client, puts, call != Call.DELETE);
          };
        });
  }

  private static void write(Client<byte[]> client, Call call, Put put) throws RocksDBException {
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
                Answers.requireEntry(put.index, old);
                return put.value;
              });
    }
  }

  static Work batches(Engine engine, Dataset data) {
    Supplier<Put> fresh = fresh(data, 0);
    return new Work(
        operations -> {
          Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
          List<Put> puts = Stream.generate(fresh).limit((long) operations * BATCH_KEYS).toList();
          List<List<byte[]>> keys =
              Lists.partition(puts.stream().map(Put::key).toList(), BATCH_KEYS);
          List<List<byte[]>> values =
              Lists.partition(puts.stream().map(Put::value).toList(), BATCH_KEYS);
          return () -> {
            for (int batch = 0; batch < operations; batch++) {
              client.putAll(keys.get(batch), values.get(batch));
            }
            readBack(client, puts, true);
          };
        });
  }

  private static void readBack(Client<byte[]> client, List<Put> puts, boolean stored)
      throws RocksDBException {
    Put last = puts.get(puts.size() - 1);
    if (stored) {
      Answers.requireEntry(last.index, client.get(last.key));
    } else {
      Answers.require(!client.contains(last.key), "a deleted key was found");
    }
  }
}
