package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * The loop in which every lookup of a store runs, whichever command asks for it and whichever
 * engine answers.
 *
 * <p>A skipped lookup costs one cache miss, and the processor overlaps the misses of successive
 * lookups only while they are some 200 instructions apart. Whatever the loop adds would therefore
 * count several times over. So it only fetches a ready key, makes the call and compares one number.
 * The call is inlined, since a contender's JVM only ever sees one kind of client.
 */
public final class LookupLoop<K> {
  static final int GET_ALL_KEYS = 64;

  /** The JIT compiles a method that is called often better than a loop that is entered once. */
  static final int CHUNK = 512;

  /** The call by which keys are looked up. */
  enum Call {
    GET,
    CONTAINS,
    MAP_GET,
    SNAPSHOT_GET,
    FLOOR,
    GET_ALL,
    SCAN_PREFIX
  }

  private final LookupStream lookups;

  /** The keys as objects, as a caller would hold them. */
  private final K[] keys;

  @SuppressWarnings("unchecked") // The array never leaves this class.
  public LookupLoop(LookupStream lookups, Codec<K> codec) {
    this.lookups = lookups;
    this.keys =
        (K[])
            (codec.equals(Codec.bytes())
                ? lookups.keys()
                : Stream.of(lookups.keys()).map(codec::decode).toArray());
  }

  /** Gets each key of {@code lookups} once. */
  public static void getEach(Engine engine, LookupStream lookups) throws RocksDBException {
    new LookupLoop<>(lookups, Codec.bytes())
        .get(engine.client(Codec.bytes(), lookups.valueBytes()), 0, lookups.size());
  }

  /** Checks a sample of the entries that an engine should hold, and of the keys between them. */
  static void readBack(Engine engine, Dataset data) throws RocksDBException {
    getEach(engine, LookupStream.uniform(data, Math.min(10_000, data.size()), 0.5));
  }

  /** Looks up {@code count} keys from step {@code first} on, and wraps around at the end. */
  void run(Call call, Client<K> client, long first, int count) throws RocksDBException {
    int from = (int) (first % keys.length);
    for (int left = count; left > 0; ) {
      int to =
          Math.min(keys.length, from + Math.min(left, call == Call.GET_ALL ? GET_ALL_KEYS : CHUNK));
      switch (call) {
        case GET -> get(client, from, to);
        case CONTAINS -> contains(client, from, to);
        case MAP_GET -> mapGet(client, from, to);
        case SNAPSHOT_GET -> snapshotGet(client, from, to);
        case FLOOR -> floor(client, from, to);
        case GET_ALL -> getAll(client, from, to);
        case SCAN_PREFIX -> scanPrefix(client, from, to);
      }
      left -= to - from;
      from = to == keys.length ? 0 : to;
    }
  }

  /** Gets the keys of steps {@code [from, to)}, and checks each answer. */
  public void get(Client<K> client, int from, int to) throws RocksDBException {
    K[] keys = this.keys;
    long[] answers = lookups.answers();
    for (int step = from; step < to; step++) {
      check(step, client.answer(keys[step]), answers);
    }
  }

  /** Returns the nanoseconds of one get, one reading of the clock included. */
  long latency(Client<K> client, int step) throws RocksDBException {
    long start = System.nanoTime();
    get(client, step, step + 1);
    return System.nanoTime() - start;
  }

  private void contains(Client<K> client, int from, int to) throws RocksDBException {
    K[] keys = this.keys;
    long[] answers = lookups.answers();
    for (int step = from; step < to; step++) {
      if (client.contains(keys[step]) == (answers[step] == Answers.ABSENT)) {
        throw lookups.wrong(step, lookups.isAbsent(step));
      }
    }
  }

  private void mapGet(Client<K> client, int from, int to) throws RocksDBException {
    K[] keys = this.keys;
    long[] answers = lookups.answers();
    for (int step = from; step < to; step++) {
      check(step, Answers.of(client.mapGet(keys[step])), answers);
    }
  }

  private void snapshotGet(Client<K> client, int from, int to) throws RocksDBException {
    K[] keys = this.keys;
    long[] answers = lookups.answers();
    for (int step = from; step < to; step++) {
      check(step, client.answerInSnapshot(keys[step]), answers);
    }
  }

  private void floor(Client<K> client, int from, int to) throws RocksDBException {
    K[] keys = this.keys;
    long[] answers = lookups.answers();
    for (int step = from; step < to; step++) {
      check(step, client.floor(keys[step]), answers);
    }
  }

  private void getAll(Client<K> client, int from, int to) throws RocksDBException {
    List<byte @Nullable []> values = client.getAll(Arrays.asList(keys).subList(from, to));
    for (int step = from; step < to; step++) {
      check(step, Answers.of(values.get(step - from)), lookups.answers());
    }
  }

  private void scanPrefix(Client<K> client, int from, int to) throws RocksDBException {
    K[] keys = this.keys;
    long[] answers = lookups.answers();
    for (int step = from; step < to; step++) {
      check(step, client.scanPrefix(keys[step]), answers);
    }
  }

  private void check(int step, long answer, long[] answers) {
    if (answer != answers[step]) {
      throw lookups.wrong(step, answer != Answers.ABSENT);
    }
  }
}
