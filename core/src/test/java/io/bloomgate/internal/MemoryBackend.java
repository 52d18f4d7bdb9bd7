package io.bloomgate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** A sorted set of numbers behind segments, used as a store uses RocksDB. */
final class MemoryBackend implements KeySource, AutoCloseable {
  final Segments segments;
  volatile Consumer<Segments.Step> onStep = step -> {};
  volatile LongConsumer onScannedKey = key -> {};
  volatile List<Span> layout = List.of();

  private final NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);

  MemoryBackend(long segmentKeys) {
    this(segmentKeys, new Budget(Long.MAX_VALUE));
  }

  MemoryBackend(long segmentKeys, Budget budget) {
    segments =
        Segments.create(
            new Segments.Config(
                "test",
                this,
                segmentKeys,
                0.01,
                budget,
                UpkeepThreads.dedicated(),
                step -> onStep.accept(step)));
  }

  static byte[] bytes(long key) {
    return Codec.int64().encode(key);
  }

  /** Returns the first {@code count} even numbers, which leaves the odd ones absent. */
  static LongStream evens(long count) {
    return LongStream.range(0, count).map(n -> 2 * n);
  }

  /** Stores keys as existing data, starts the upkeep, and waits for it. */
  MemoryBackend startWith(LongStream existing) {
    existing.forEach(this::commit);
    segments.start();
    return settle();
  }

  MemoryBackend settle() {
    try {
      segments.await();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
    return this;
  }

  /** The first half of a put. */
  Flight announce(long key) {
    Flight flight = segments.begin();
    segments.add(bytes(key), segments.hash(bytes(key)));
    return flight;
  }

  synchronized void commit(long key) {
    keys.add(bytes(key));
  }

  synchronized void deleteSilently(long key) {
    keys.remove(bytes(key));
  }

  void put(long key) {
    Flight flight = announce(key);
    commit(key);
    flight.end();
  }

  void delete(long key) {
    deleteSilently(key);
    segments.deleted(bytes(key), segments.hash(bytes(key)));
  }

  boolean contains(long key) {
    byte[] bytes = bytes(key);
    Segment segment = segments.admit(bytes, segments.hash(bytes), Segments.NOW);
    if (segment == null) {
      return false;
    }
    boolean found;
    synchronized (this) {
      found = keys.contains(bytes);
    }
    segments.answered(segment, found, false);
    return found;
  }

  /** Looks up absent keys, and returns the share of them that reached the backend. */
  double leakOf(LongStream absent) {
    GateStats before = segments.stats();
    assertThat(absent.filter(this::contains).count()).isZero();
    GateStats counted = segments.stats().minus(before);
    return (double) counted.backendLookups() / counted.lookups();
  }

  void assertAllFound() {
    assertThat(copy(Segment.FIRST_KEY, null).stream().map(Codec.int64()::decode))
        .allMatch(this::contains);
  }

  synchronized double bitsPerKey() {
    return 8.0 * segments.stats().filterBytes() / keys.size();
  }

  private synchronized List<byte[]> copy(byte[] from, byte[] to) {
    return new ArrayList<>(to == null ? keys.tailSet(from) : keys.subSet(from, to));
  }

  @Override
  public void scan(byte[] from, byte[] to, Sink sink) {
    for (byte[] key : copy(from, to)) {
      onScannedKey.accept(Codec.int64().decode(key));
      if (!sink.accept(key, key.length)) {
        return;
      }
    }
  }

  @Override
  public List<Span> layout() {
    return layout;
  }

  @Override
  public void close() {
    segments.close();
  }
}
