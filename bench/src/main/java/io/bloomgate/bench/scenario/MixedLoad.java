package io.bloomgate.bench.scenario;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.store.KeyValueStore;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Fills one store with its part of a dataset, in scattered order, and reads it meanwhile. Every
 * answer is checked. For one thread at a time.
 *
 * <p>What a key should hold follows from the number of keys written, so the check takes no memory:
 * writing key {@code 2n} also overwrites key {@code n} if that ends in the digit 0, and deletes it
 * if it ends in 1.
 */
final class MixedLoad {
  /** A prime above any number of keys, so that its multiples visit each of them once. */
  private static final long STRIDE = 2_147_483_659L;

  /** Half of the reads of stored keys go to so many recent ones, which fills the value cache. */
  private static final int RECENT_KEYS = 2000;

  private final KeyValueStore<byte[], byte[]> store;
  private final Dataset data;
  private final int part;
  private final int parts;
  private final int keys;
  private final SplittableRandom random;
  private int written;

  MixedLoad(KeyValueStore<byte[], byte[]> store, Dataset data, int part, int parts) {
    this.store = store;
    this.data = data;
    this.part = part;
    this.parts = parts;
    this.keys = data.size() / parts;
    this.random = new SplittableRandom(data.seed() + part);
  }

  boolean isDone() {
    return written == keys;
  }

  /** Writes up to that many new keys, and after each reads a stored and an absent one. */
  void advance(int count) {
    for (int i = 0; i < count && !isDone(); i++) {
      store.put(data.key(index(written)), data.value(index(written)));
      int older = written / 2;
      if (written % 20 == 0) {
        store.put(data.key(index(older)), secondValue(older));
      } else if (written % 20 == 2) {
        store.delete(data.key(index(older)));
      }
      written++;
      int back = random.nextInt(random.nextBoolean() ? Math.min(written, RECENT_KEYS) : written);
      check(written - 1 - back);
      require(data.absentKey(index(random.nextInt(keys))), null);
    }
  }

  /** Reads every key that has been written. */
  void checkAll() {
    for (int n = 0; n < written; n++) {
      check(n);
    }
  }

  private void check(int n) {
    byte[] expected = data.value(index(n));
    if (2L * n < written && n % 10 < 2) {
      expected = n % 10 == 0 ? secondValue(n) : null;
    }
    require(data.key(index(n)), expected);
  }

  private void require(byte[] key, byte @Nullable [] expected) {
    if (!Arrays.equals(store.get(key), expected)) {
      throw new BenchException("wrong answer in part %d, after %d keys", part, written);
    }
  }

  private byte[] secondValue(int n) {
    return data.value(~index(n));
  }

  private int index(int n) {
    return (int) (n * STRIDE % keys) * parts + part;
  }
}
