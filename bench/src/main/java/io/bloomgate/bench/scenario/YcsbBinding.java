package io.bloomgate.bench.scenario;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Work;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * YCSB's binding for either contender. A record is its fields end to end, and an update rewrites
 * it. YCSB only counts failures, so a missing record throws instead.
 */
@SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's interface.
final class YcsbBinding extends DB {
  private static final int FIELDS = YcsbWorkload.FIELDS;

  private static final List<String> NAMES =
      IntStream.range(0, FIELDS).mapToObj(i -> "field" + i).toList();

  private final Client<String> client;
  private final int fieldBytes;

  YcsbBinding(Client<String> client, int recordBytes) {
    this.client = client;
    this.fieldBytes = recordBytes / FIELDS;
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    return run(() -> split(copyOf(client.get(key)), fields, result));
  }

  @Override
  public Status scan(
      String table,
      String start,
      int limit,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    Consumer<byte[]> collect =
        record -> {
          HashMap<String, ByteIterator> row = new HashMap<>();
          split(copyOf(record), fields, row);
          result.add(row);
        };
    return run(
        () ->
            Answers.require(
                client.scan(start, true, limit, collect) > 0, "a scan missed its first record"));
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return run(() -> client.compute(key, record -> fill(copyOf(record), values)));
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return run(() -> client.put(key, fill(new byte[FIELDS * fieldBytes], values)));
  }

  @Override
  public Status delete(String table, String key) {
    return run(() -> client.delete(key));
  }

  private byte[] copyOf(byte @Nullable [] record) {
    Answers.require(
        record != null && record.length == FIELDS * fieldBytes,
        "a record is missing or has the wrong size");
    return requireNonNull(record).clone();
  }

  private void split(
      byte[] record, @Nullable Set<String> wanted, Map<String, ByteIterator> fields) {
    for (int field = 0; field < FIELDS; field++) {
      if (wanted == null || wanted.contains(NAMES.get(field))) {
        fields.put(
            NAMES.get(field), new ByteArrayByteIterator(record, field * fieldBytes, fieldBytes));
      }
    }
  }

  private byte[] fill(byte[] record, Map<String, ByteIterator> fields) {
    fields.forEach(
        (name, value) ->
            System.arraycopy(
                value.toArray(), 0, record, NAMES.indexOf(name) * fieldBytes, fieldBytes));
    return record;
  }

  private static Status run(Work.Step operation) {
    try {
      operation.run();
      return Status.OK;
    } catch (Exception e) {
      Throwables.throwIfUnchecked(e);
      throw new BenchException("RocksDB failed: %s", e);
    }
  }
}
