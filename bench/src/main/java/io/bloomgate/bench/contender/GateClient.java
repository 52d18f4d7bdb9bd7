package io.bloomgate.bench.contender;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.RandomKeys;
import io.bloomgate.store.Batch;
import io.bloomgate.store.Cursor;
import io.bloomgate.store.KeyValueStore;
import io.bloomgate.store.StoreReader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Bloomgate's side of each call. */
final class GateClient<K> implements Client<K> {
  private final KeyValueStore<K, byte[]> store;
  private final Map<K, byte[]> map;
  private final GateEngine engine;
  private @Nullable StoreReader<K, byte[]> snapshot;
  private final ByteBuffer keyBuffer = ByteBuffer.allocate(RandomKeys.MAX_BYTES);
  private final ByteBuffer valueBuffer;

  GateClient(GateEngine engine, KeyValueStore<K, byte[]> store, int valueBytes) {
    this.engine = engine;
    this.store = store;
    this.map = store.asMap();
    this.valueBuffer = ByteBuffer.allocate(valueBytes);
  }

  @Override
  public byte @Nullable [] get(K key) {
    return store.get(key);
  }

  @Override
  public long answerInSnapshot(K key) {
    if (snapshot == null) {
      snapshot = engine.snapshot().of(store);
    }
    return Answers.of(snapshot.get(key));
  }

  @Override
  public boolean contains(K key) {
    return store.contains(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<K> keys) {
    return store.getAll(keys);
  }

  @Override
  public void put(K key, byte[] value) {
    store.put(key, value);
  }

  @Override
  public void putAll(List<K> keys, List<byte[]> values) {
    Batch<K, byte[]> batch = store.batch();
    for (int i = 0; i < keys.size(); i++) {
      batch.put(keys.get(i), values.get(i));
    }
    store.write(batch);
  }

  @Override
  public void delete(K key) {
    store.delete(key);
  }

  @Override
  public void deleteRange(K from, K to) {
    store.deleteRange(from, to);
  }

  @Override
  public void merge(K key, byte[] operand) {
    store.merge(key, operand);
  }

  @Override
  public void bulkLoad(List<Map.Entry<K, byte[]>> entries) {
    store.bulkLoad(entries.iterator());
  }

  @Override
  public long floor(K key) {
    Map.Entry<K, byte[]> entry = store.floor(key);
    return entry == null ? Answers.ABSENT : Answers.of(entry.getValue());
  }

  @Override
  public int scan(K from, boolean ascending, int limit, Consumer<byte[]> values) {
    int count = 0;
    try (Cursor<K, byte[]> cursor =
        ascending ? store.scan(from, null) : store.scan().descending().seek(from)) {
      for (; count < limit && cursor.next(); count++) {
        requireNonNull(cursor.key());
        values.accept(cursor.value());
      }
    }
    return count;
  }

  @Override
  public long scanFrom(K from, int limit) {
    long first = Answers.ABSENT;
    try (Cursor<K, byte[]> cursor = store.scan()) {
      cursor.seek(from);
      for (int count = 0; count < limit && cursor.next(); count++) {
        requireNonNull(cursor.key());
        byte[] value = cursor.value();
        first = count == 0 ? Answers.of(value) : first;
      }
    }
    return first;
  }

  @Override
  public long scanPrefix(K prefix) {
    long answer = Answers.ABSENT;
    try (Cursor<K, byte[]> cursor = store.scanPrefix(prefix)) {
      while (cursor.next()) {
        long value = Answers.of(valueBuffer.array(), cursor.value(valueBuffer.clear()));
        answer = Answers.withEntry(answer, keyBuffer.array(), cursor.key(keyBuffer.clear()), value);
      }
    }
    return answer;
  }

  @Override
  public boolean putIfAbsent(K key, byte[] value) {
    return store.putIfAbsent(key, value);
  }

  @Override
  public boolean[] putAllIfAbsent(List<K> keys, List<byte[]> values) {
    return store.putAllIfAbsent(keys, values);
  }

  @Override
  public void compute(K key, Function<byte @Nullable [], byte[]> function) {
    store.compute(key, (same, old) -> function.apply(old));
  }

  @Override
  public byte @Nullable [] mapGet(K key) {
    return map.get(key);
  }

  @Override
  public byte @Nullable [] mapPut(K key, byte[] value) {
    return map.put(key, value);
  }
}
