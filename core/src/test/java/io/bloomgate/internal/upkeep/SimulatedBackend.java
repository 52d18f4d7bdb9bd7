package io.bloomgate.internal.upkeep;

import io.bloomgate.Codec;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.segment.WriteEpoch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A sorted set of numbers behind a gate, whose scans take virtual time. It keeps its own books of
 * what is written, read and saved. As in RocksDB, a scan steps over deleted entries until a
 * compaction has removed them.
 */
final class SimulatedBackend implements KeySource {
  /**
   * What the backend is like.
   *
   * @param segmentKeys {@link GateConfig#NEVER_SPLIT} for a database behind a DAO
   * @param startNanos the time until a scan gives its first key
   * @param deadEntries how many deleted entries gather before a compaction
   */
  record Traits(
      long segmentKeys,
      int valueBytes,
      long lookupNanos,
      long startNanos,
      long keyNanos,
      int deadEntries) {
    boolean isOrdered() {
      return segmentKeys != GateConfig.NEVER_SPLIT;
    }

    long entryBytes() {
      return (long) Long.BYTES + valueBytes + ScanCost.ENTRY_BYTES;
    }

    long entryNanos() {
      return keyNanos + valueBytes;
    }
  }

  /** What scans do at the moment. */
  enum Health {
    WELL,
    FAILING,
    HANGING
  }

  private static final long DELETED = 0;

  final Traits traits;
  final Segments segments;
  Health health = Health.WELL;

  long bytesWritten;
  long writeNanos;
  long bytesRead;
  long scanNanos;
  long absentLookups;

  private final VirtualTime time;

  /** Each key with the number of the write that stored it, or {@link #DELETED}. */
  private final NavigableMap<Long, Long> entries = new TreeMap<>();

  private final List<Runnable> writesInFlight = new ArrayList<>();
  private long live;
  private long stores;

  SimulatedBackend(
      Traits traits, FilterBudget budget, VirtualTime time, Executor threads, long seed) {
    this.traits = traits;
    this.time = time;
    GateConfig config =
        new GateConfig("simulated", this, traits.segmentKeys, GateConfig.LOCAL_RATE, budget);
    this.segments = Segments.create(config, environment(time, threads, seed));
    // A thread's first count is sampled by chance, so let that be one which is never sampled.
    segments.passedThrough();
    for (int i = 0; i < 100 && !traits.isOrdered(); i++) {
      segments.lookupTook(traits.lookupNanos);
    }
  }

  static UpkeepEnvironment environment(VirtualTime time, Executor threads, long seed) {
    return new UpkeepEnvironment() {
      @Override
      public ScheduledExecutorService executor() {
        throw new UnsupportedOperationException();
      }

      @Override
      public void execute(Runnable task) {
        threads.execute(task);
      }

      @Override
      public Future<?> schedule(Runnable task, long delayNanos) {
        return time.schedule(task, delayNanos);
      }

      @Override
      public long nanoTime() {
        return time.now();
      }

      @Override
      public void pause(long nanos) {
        time.sleep(nanos);
      }

      @Override
      public long newSeed() {
        return seed;
      }
    };
  }

  private static byte[] bytes(long key) {
    return Codec.int64().encode(key);
  }

  /** Returns the first number that is not below a boundary. */
  private static long number(byte[] boundary) {
    long start = ByteBuffer.wrap(Arrays.copyOf(boundary, Long.BYTES)).getLong() ^ Long.MIN_VALUE;
    return boundary.length > Long.BYTES ? start + 1 : start;
  }

  long liveKeys() {
    return live;
  }

  /** Returns the most that one scan of everything can take. */
  ScanCost fullScan() {
    long most = live + traits.deadEntries;
    return new ScanCost(most * traits.entryBytes(), traits.startNanos + most * traits.entryNanos());
  }

  /** Stores a key without a word to the gate. */
  void store(long key) {
    if (!has(key)) {
      entries.put(key, ++stores);
      live++;
    }
  }

  private boolean has(long key) {
    return entries.getOrDefault(key, DELETED) != DELETED;
  }

  void put(long key) {
    beginPut(key).run();
  }

  /** As {@link #put}, but the backend shows the key only after {@link #endSlowPuts}. */
  void putSlowly(long key) {
    writesInFlight.add(beginPut(key));
  }

  void endSlowPuts() {
    writesInFlight.forEach(Runnable::run);
    writesInFlight.clear();
  }

  private Runnable beginPut(long key) {
    byte[] bytes = bytes(key);
    WriteEpoch epoch = segments.beginWrite(bytes, segments.hash(bytes), traits.valueBytes);
    countWrite(traits.entryBytes());
    return () -> {
      store(key);
      epoch.end();
    };
  }

  /** A write whose key the gate never learns, such as an insert with a generated id. */
  void putUnknown(long key) {
    store(key);
    segments.invalidate();
    countWrite(traits.entryBytes());
  }

  void delete(long key) {
    remove(key);
    segments.deleted(bytes(key), segments.hash(bytes(key)));
    countWrite(Long.BYTES + ScanCost.ENTRY_BYTES);
  }

  void deleteRange(long from, long to) {
    List.copyOf(entries.subMap(from, to).keySet()).forEach(this::remove);
    segments.rangeDeleted(bytes(from), bytes(to));
    countWrite(2 * Long.BYTES + ScanCost.ENTRY_BYTES);
  }

  /** Deletes a key without a word to the gate. */
  void remove(long key) {
    if (!has(key)) {
      return;
    }
    entries.put(key, DELETED);
    live--;
    if (entries.size() - live > traits.deadEntries) {
      if (traits.deadEntries == 0) {
        entries.remove(key);
      } else {
        entries.values().removeIf(write -> write == DELETED);
      }
    }
  }

  private void countWrite(long bytes) {
    bytesWritten += bytes;
    writeNanos += traits.lookupNanos + 10 * bytes;
  }

  /** Looks a key up as a user does, and throws if the gate hides it. */
  void lookUp(long key, boolean surelyAbsent) {
    byte[] bytes = bytes(key);
    Probe probe = segments.probe(bytes, segments.hash(bytes), Segments.NOW);
    boolean found = !surelyAbsent && has(key);
    absentLookups += found ? 0 : 1;
    if (probe != Probe.ABSENT) {
      segments.answered(probe, found, false);
    } else if (found) {
      throw new AssertionError("A false negative: " + key);
    }
  }

  /** Returns whether a lookup would reach the backend. The gate does not hear of the question. */
  boolean wouldLetThrough(long key) {
    return segments.mightContain(bytes(key), segments.hash(bytes(key)));
  }

  boolean hidesAKey() {
    return entries.entrySet().stream()
        .anyMatch(entry -> entry.getValue() != DELETED && !wouldLetThrough(entry.getKey()));
  }

  private NavigableMap<Long, Long> range(byte[] from, byte[] to) {
    return to == null
        ? entries.tailMap(number(from), true)
        : entries.subMap(number(from), true, number(to), false);
  }

  @Override
  public void scan(byte[] from, byte[] to, Sink sink) throws IOException {
    // As a snapshot would, this leaves out the keys that are stored meanwhile.
    long snapshot = stores;
    work(traits.startNanos);
    NavigableMap<Long, Long> range = range(from, to);
    for (var entry = range.firstEntry(); entry != null; entry = range.higherEntry(entry.getKey())) {
      if (entry.getValue() % 50 == 49) {
        misbehave();
      }
      if (entry.getValue() <= snapshot
          && !read(entry.getKey(), entry.getValue() != DELETED, sink)) {
        return;
      }
    }
  }

  private boolean read(long key, boolean isLive, Sink sink) {
    work(traits.entryNanos());
    bytesRead += traits.entryBytes();
    if (!isLive) {
      sink.countBytes(traits.entryBytes());
      return true;
    }
    sink.countBytes(traits.valueBytes);
    byte[] bytes = bytes(key);
    if (traits.isOrdered()) {
      return sink.accept(bytes, bytes.length);
    }
    sink.countKey(bytes.length);
    return sink.acceptHash(segments.hash(bytes));
  }

  private void misbehave() throws IOException {
    while (health == Health.HANGING) {
      time.sleep(500_000_000);
    }
    if (health == Health.FAILING) {
      throw new IOException("bad block");
    }
  }

  private void work(long nanos) {
    scanNanos += nanos;
    time.sleep(nanos);
  }

  @Override
  public double share(byte[] from, byte[] to, byte[] outerFrom, byte[] outerTo) {
    return (double) range(from, to).size() / Math.max(1, range(outerFrom, outerTo).size());
  }
}
