package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.Answers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * The calls of Bloomgate's store, and what a user of plain RocksDB would write for each. A client
 * belongs to one thread, and a value that it gives out is valid until its next call.
 */
public interface Client<K> {
  byte @Nullable [] get(K key) throws RocksDBException;

  /** Gets a value of any length, and returns its {@linkplain Answers answer}. */
  default long answer(K key) throws RocksDBException {
    return Answers.of(get(key));
  }

  /** As {@link #answer}, in the engine's one snapshot, which the first such call opens. */
  long answerInSnapshot(K key) throws RocksDBException;

  boolean contains(K key) throws RocksDBException;

  List<byte @Nullable []> getAll(List<K> keys) throws RocksDBException;

  void put(K key, byte[] value) throws RocksDBException;

  /** Writes one atomic batch. */
  void putAll(List<K> keys, List<byte[]> values) throws RocksDBException;

  void delete(K key) throws RocksDBException;

  /** Deletes the keys with {@code from <= key < to}. */
  void deleteRange(K from, K to) throws RocksDBException;

  /** Needs an engine with {@link EngineOptions#counters}. */
  void merge(K key, byte[] operand) throws RocksDBException;

  /** Writes sorted entries as a file, and ingests it. */
  void bulkLoad(List<Map.Entry<K, byte[]>> entries) throws IOException, RocksDBException;

  /**
   * Reads the keys and values of up to {@code limit} entries, upwards or downwards from a key, and
   * returns how many there were.
   */
  int scan(K from, boolean ascending, int limit, Consumer<byte[]> values) throws RocksDBException;

  /** Reads the entry with the highest key at or below {@code key}, and returns its answer. */
  long floor(K key) throws RocksDBException;

  /**
   * Reads up to {@code limit} entries of any length, in the store's own order, and returns the
   * {@linkplain Answers answer} for the first.
   */
  long scanFrom(K from, int limit) throws RocksDBException;

  /**
   * Reads the keys and values under a prefix, and returns their {@linkplain Answers#withEntry
   * answer}.
   */
  long scanPrefix(K prefix) throws RocksDBException;

  /** The default is not atomic, which spares the peer a lock. */
  default boolean putIfAbsent(K key, byte[] value) throws RocksDBException {
    boolean absent = !contains(key);
    if (absent) {
      put(key, value);
    }
    return absent;
  }

  /**
   * Says which keys were new. The default is not atomic, and stores a new key each time it is
   * listed.
   */
  default boolean[] putAllIfAbsent(List<K> keys, List<byte[]> values) throws RocksDBException {
    List<byte @Nullable []> found = getAll(keys);
    boolean[] absent = new boolean[keys.size()];
    List<K> newKeys = new ArrayList<>(absent.length);
    List<byte[]> newValues = new ArrayList<>(absent.length);
    for (int i = 0; i < absent.length; i++) {
      absent[i] = found.get(i) == null;
      if (absent[i]) {
        newKeys.add(keys.get(i));
        newValues.add(values.get(i));
      }
    }
    putAll(newKeys, newValues);
    return absent;
  }

  /** Replaces a value, null for absent. The default is not atomic either. */
  default void compute(K key, Function<byte @Nullable [], byte[]> function)
      throws RocksDBException {
    put(key, function.apply(get(key)));
  }

  /** As {@link java.util.Map#get}. */
  default byte @Nullable [] mapGet(K key) throws RocksDBException {
    return get(key);
  }

  /** As {@link java.util.Map#put}, which returns the old value. */
  default byte @Nullable [] mapPut(K key, byte[] value) throws RocksDBException {
    byte[] old = get(key);
    put(key, value);
    return old;
  }
}
