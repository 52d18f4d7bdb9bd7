package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.harness.Work;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;

/** The work of the calls that write a whole range of keys. */
final class RangeWrites {
  static final int DELETED_KEYS = 10;
  private static final int LOADED_KEYS = 100_000;

  /** The entries of a load are on the heap beforehand. */
  private static final int LOADED_BYTES = 64 << 20;

  private RangeWrites() {}

  /**
   * Deletes ranges in random order, with one key left between each two. The check is not timed,
   * because the first read after a range delete sorts all such deletes in the memtable.
   */
  static Work deletes(Engine engine, Dataset data) {
    int stride = DELETED_KEYS + 1;
    IntSupplier ranges = Draws.shuffled(data.size() / stride, data.seed());
    AtomicInteger lastStart = new AtomicInteger();
    return new Work(
            operations -> {
              Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
              int[] starts =
                  IntStream.generate(ranges).limit(operations).map(i -> i * stride).toArray();
              List<byte[]> from = Arrays.stream(starts).mapToObj(data::key).toList();
              List<byte[]> to =
                  Arrays.stream(starts).mapToObj(i -> data.key(i + DELETED_KEYS)).toList();
              return () -> {
                for (int i = 0; i < operations; i++) {
                  client.deleteRange(from.get(i), to.get(i));
                }
                lastStart.set(starts[operations - 1]);
              };
            })
        .afterTurn(
            () -> {
              requireDeleted(engine, data, lastStart.get());
              return "";
            });
  }

  private static void requireDeleted(Engine engine, Dataset data, int start)
      throws RocksDBException {
    Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
    int end = start + DELETED_KEYS;
    for (int index = start; index < end; index++) {
      Answers.require(!client.contains(data.key(index)), "a deleted key was found");
    }
    Answers.requireEntry(data, end, client.get(data.key(end)));
  }

  static int loadedKeys(Dataset data) {
    return Math.min(data.size(), Math.min(LOADED_KEYS, LOADED_BYTES / data.entryBytes()));
  }

  /** Loads new keys that are spread over the whole range, and reads the first and last back. */
  static Work loads(Engine engine, Dataset data) {
    int count = loadedKeys(data);
    int stride = data.size() / count;
    AtomicInteger loads = new AtomicInteger();
    return new Work(
            one -> {
              Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
              int lap = loads.incrementAndGet();
              List<Map.Entry<byte[], byte[]>> entries =
                  IntStream.range(0, count)
                      .map(i -> i * stride + lap % stride)
                      .mapToObj(index -> Map.entry(data.freshKey(index, lap), data.value(index)))
                      .sorted(Map.Entry.comparingByKey(Arrays::compareUnsigned))
                      .toList();
              return () -> {
                client.bulkLoad(entries);
                for (var entry : List.of(entries.get(0), entries.get(count - 1))) {
                  Answers.require(
                      Arrays.equals(client.get(entry.getKey()), entry.getValue()),
                      "a loaded key did not give its own value");
                }
              };
            })
        .maxStep(1);
  }
}
