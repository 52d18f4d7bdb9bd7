package io.bloomgate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.TestEnvironment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** A sorted set of numbers behind segments, used as a store uses RocksDB. */
final class MemoryBackend implements KeySource, AutoCloseable {
  final Segments segments;
  volatile Consumer<RebuildStep> onStep = step -> {};
  volatile LongConsumer onScannedKey = key -> {};
  volatile List<Span> layout = List.of();

  final AtomicLong pauses = new AtomicLong();

  /** How far the upkeep's clock is ahead of the real one. */
  final AtomicLong skipped = new AtomicLong();

  private final NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);

  /** An environment in which a pause takes no time, but moves the clock on as if it had. */
  private final class SkippingClock extends TestEnvironment {

    SkippingClock() {
      super(step -> onStep.accept(step));
    }

    @Override
    public long nanoTime() {
      return System.nanoTime() + skipped.get();
    }

    @Override
    public void pause(long nanos) {
      pauses.incrementAndGet();
      skipped.addAndGet(nanos);
    }
  }

  MemoryBackend(long segmentKeys) {
    this(segmentKeys, new FilterBudget(Long.MAX_VALUE));
  }

  MemoryBackend(long segmentKeys, FilterBudget budget) {
    segments =
        Segments.create(
            new GateConfig("test", this, segmentKeys, 0.01, budget), new SkippingClock());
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
  WriteEpoch announce(long key) {
    WriteEpoch epoch = segments.beginWrite();
    segments.add(bytes(key), segments.hash(bytes(key)));
    return epoch;
  }

  synchronized void commit(long key) {
    keys.add(bytes(key));
  }

  synchronized void deleteSilently(long key) {
    keys.remove(bytes(key));
  }

  void put(long key) {
    WriteEpoch epoch = announce(key);
    commit(key);
    epoch.end();
  }

  void delete(long key) {
    deleteSilently(key);
    segments.deleted(bytes(key), segments.hash(bytes(key)));
  }

  boolean contains(long key) {
    byte[] bytes = bytes(key);
    Probe probe = segments.probe(bytes, segments.hash(bytes), Segments.NOW);
    if (probe == Probe.ABSENT) {
      return false;
    }
    boolean found;
    synchronized (this) {
      found = keys.contains(bytes);
    }
    segments.answered(probe, found, false);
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
