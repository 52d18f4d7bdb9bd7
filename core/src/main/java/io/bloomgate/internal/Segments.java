package io.bloomgate.internal;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.ScanStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.KeyHasher;
import io.bloomgate.internal.segment.LiveTable;
import io.bloomgate.internal.segment.LookupCounters;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentStats;
import io.bloomgate.internal.segment.SegmentTable;
import io.bloomgate.internal.segment.TableFormat;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.KeptKeys;
import io.bloomgate.internal.upkeep.Upkeep;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The segments in front of one backend, with their upkeep. Thread-safe; keeps no caller's array.
 *
 * <p>A lookup calls {@link #probe}. Unless that says absent, it asks the backend and reports the
 * outcome to {@link #answered}. A write calls {@link #add} before it goes to the backend. The
 * documentation of {@link io.bloomgate.internal.segment} says what else a backend must do, and why
 * that is enough.
 */
public final class Segments implements AutoCloseable {
  /** As a version: no snapshot. */
  public static final long NOW = Long.MAX_VALUE;

  /** How many keys {@link #probeAll} has on their way from memory at once. */
  private static final int BATCH_KEYS = 64;

  private final KeyHasher hasher;
  private final Upkeep upkeep;
  private final LiveTable live;
  private final KeptKeys kept;
  private final LookupCounters counters = new LookupCounters();

  // Two answers that no segment of the table should be blamed for. Each has a segment of its own,
  // so that the first counts as passed through, and the second as found or as a false positive.
  private final Probe filterTooNew = Segment.unscanned(Segment.FIRST_KEY, null, 0).maybe();
  private final Probe amongKeptKeys =
      new Segment(Segment.FIRST_KEY, null, new BlockedBloom(1, 1), Segment.Origin.FITTED, 0, 0)
          .maybe();

  private Segments(
      GateConfig config,
      UpkeepEnvironment environment,
      long seed,
      SegmentTable table,
      @Nullable Segments leader) {
    this.hasher = new KeyHasher(seed);
    this.upkeep =
        new Upkeep(
            config, environment, hasher, counters, table, leader == null ? null : leader.upkeep);
    this.live = upkeep.live();
    this.kept = upkeep.kept();
  }

  /** Returns segments that pass everything through until upkeep has built them. */
  public static Segments create(GateConfig config, UpkeepEnvironment environment) {
    return create(config, environment, environment.newSeed(), null);
  }

  /**
   * As the other, with that seed for the hash. With a {@code leader} they follow its writes: their
   * keys are added within its epochs, and they share its {@link #version} and its {@link
   * #freezeLock}.
   */
  public static Segments create(
      GateConfig config, UpkeepEnvironment environment, long seed, @Nullable Segments leader) {
    return new Segments(config, environment, seed, SegmentTable.unscanned(), leader);
  }

  /**
   * Reads what {@link #save} wrote. The caller vouches that the backend holds no key that it did
   * not hold then. Filters beyond the budget are left out.
   *
   * @param available an upper bound on the bytes that {@code in} really has
   */
  public static Segments load(
      GateConfig config,
      UpkeepEnvironment environment,
      @Nullable Segments leader,
      DataInput in,
      long available)
      throws IOException {
    long seed = in.readLong();
    FilterBudget budget = config.budget();
    long[] reserved = {0};
    LongPredicate reserve =
        bytes -> {
          boolean granted = budget.tryReserve(bytes);
          reserved[0] += granted ? bytes : 0;
          return granted;
        };
    try {
      return new Segments(
          config, environment, seed, TableFormat.read(in, available, reserve), leader);
    } finally {
      budget.release(reserved[0]);
    }
  }

  /** Leaves loaded boundaries as they are, for a backend that cannot change. Before the start. */
  public void keepBoundaries() {
    upkeep.keepBoundaries();
  }

  /**
   * Spares the writer of a burst of new keys the scans of growth. A segment that fills fast then
   * takes another filter, and is rebuilt later. Meanwhile it has up to twice the false positives
   * and five times the memory. Not for segments that are saved. Before the start.
   */
  public void allowExtensions() {
    upkeep.allowExtensions();
  }

  /**
   * Filters at once, with room for that many keys. The caller vouches that the backend has never
   * held a key, and that no write has begun.
   */
  public void presize(long keys) {
    upkeep.presize(keys);
  }

  /** Starts the upkeep. Until then the source is not called. */
  public void start() {
    upkeep.start();
  }

  /** Writes the filters. They cover every write that began before this call. */
  public void save(DataOutput out) throws IOException {
    out.writeLong(hasher.seed());
    TableFormat.write(live.trusted(), out);
  }

  /** Returns a lock that keeps rebuilds from being published, so no key leaves a filter. */
  public Lock freezeLock() {
    return upkeep.publishLock();
  }

  /** Segments with the same seed give a key the same hash. */
  public long seed() {
    return hasher.seed();
  }

  public long hash(byte[] key) {
    return hasher.hash(key, key.length);
  }

  /** Returns the hash of the first {@code length} bytes. */
  public long hash(byte[] key, int length) {
    return hasher.hash(key, length);
  }

  /** Returns the hash of the eight bytes of {@code bigEndian}, without making an array of them. */
  public long hash(long bigEndian) {
    return hasher.hash(bigEndian);
  }

  /** Returns the version to take just before a snapshot of the backend, and to read it with. */
  public long version() {
    return live.version();
  }

  /**
   * Asks the filter, and counts a skipped lookup if the key is surely absent. Any other result goes
   * to {@link #answered}.
   *
   * @param version {@link #NOW}, or a snapshot's: a newer filter may lack keys that it still sees
   */
  public Probe probe(byte[] key, long hash, long version) {
    SegmentTable table = live.forLookups();
    return probeSegment(table, table.indexOf(key), hash, version);
  }

  /** As the other, where segments never split. This one also asks the {@link #kept} keys. */
  public Probe probe(long hash, long version) {
    // The table is read first. A key is kept before a table is built without it, so if this table
    // lacks the key for that reason, the kept keys have it by now.
    SegmentTable table = live.forLookups();
    return kept.mightContain(hash) && !table.mightContain(0, hash)
        ? amongKeptKeys
        : probeSegment(table, 0, hash, version);
  }

  private Probe probeSegment(SegmentTable table, int index, long hash, long version) {
    if (version != NOW && table.isNewerThan(index, version)) {
      return filterTooNew;
    }
    if (table.mightContain(index, hash)) {
      return table.segment(index).maybe();
    }
    // The segment hears of a sample of its skips. Sampling by the hash alone would always or never
    // pick a hot key, and by the count alone the same key of a repeating sequence, so both are
    // used.
    if (((counters.increment(LookupCounters.SKIPPED) ^ hash) & (SegmentStats.SAMPLE - 1)) == 0) {
      table.segment(index).stats().countSampledSkip();
    }
    return Probe.ABSENT;
  }

  /** A key that {@link #probeAll} could not rule out, by its index there. */
  public record Candidate(int index, long hash, Probe probe) {}

  /** As {@link #probe} for each key. Works in stages, so that many cache misses overlap. */
  public List<Candidate> probeAll(byte[][] keys, long version) {
    SegmentTable table = live.forLookups();
    List<Candidate> candidates = new ArrayList<>();
    long[] hashes = new long[Math.min(BATCH_KEYS, keys.length)];
    int[] indexes = new int[hashes.length];
    for (int start = 0; start < keys.length; start += BATCH_KEYS) {
      int count = Math.min(BATCH_KEYS, keys.length - start);
      for (int i = 0; i < count; i++) {
        hashes[i] = hash(keys[start + i]);
        indexes[i] = table.indexOf(keys[start + i]);
      }
      for (int i = 0; i < count; i++) {
        table.prefetch(indexes[i], hashes[i]);
      }
      for (int i = 0; i < count; i++) {
        Probe probe = probeSegment(table, indexes[i], hashes[i], version);
        if (probe != Probe.ABSENT) {
          candidates.add(new Candidate(start + i, hashes[i], probe));
        }
      }
    }
    return candidates;
  }

  /** Asks the filter without counting a lookup. Returns false if the key is surely absent. */
  public boolean mightContain(byte[] key, long hash) {
    SegmentTable table = live.forLookups();
    return table.mightContain(table.indexOf(key), hash);
  }

  /** As the other, where segments never split. This one also asks the {@link #kept} keys. */
  public boolean mightContain(long hash) {
    return live.forLookups().mightContain(0, hash) || kept.mightContain(hash);
  }

  /** Counts a lookup that was not skipped, and that the cache or else the backend has answered. */
  public void answered(Probe probe, boolean found, boolean cached) {
    Segment segment = probe.segment();
    int outcome = found ? LookupCounters.FOUND : LookupCounters.FALSE_POSITIVES;
    counters.increment(segment.hasFilter() ? outcome : LookupCounters.PASSED_THROUGH);
    if (cached) {
      counters.increment(LookupCounters.CACHE_HITS);
    } else if (!found || segment.isUnscanned()) {
      // Even a found key shows that an unscanned range is being read, and should be built soon.
      upkeep.countWastedLookup(segment, found);
    }
  }

  /** Counts a lookup that the caller sent to the backend without asking the filter. */
  public void passedThrough() {
    counters.increment(LookupCounters.PASSED_THROUGH);
  }

  /** Reports how long the backend took to find a key absent, which is what each skip saves. */
  public void lookupTook(long nanos) {
    upkeep.lookupTook(nanos);
  }

  /** Reports the time that the backend has spent on lookups of an absent key that got through. */
  public void wasted(byte[] key, long nanos) {
    SegmentTable table = live.table();
    Segment segment = table.segment(table.indexOf(key));
    if (segment.hasFilter()) {
      segment.stats().countWastedTime(nanos);
      upkeep.noteActivity(false);
    }
  }

  /** Lets the cache miss of a later {@link #add} overlap with what comes before it. */
  public void prefetch(byte[] key, long hash) {
    SegmentTable table = live.table();
    table.prefetch(table.indexOf(key), hash);
  }

  /** Starts a write. No later rebuild scans until it has ended, so it must not take long. */
  public WriteEpoch beginWrite() {
    return live.beginWrite();
  }

  /** As {@link #beginWrite()} and {@link #add} together, which takes only one lock. */
  public WriteEpoch beginWrite(byte[] key, long hash, int valueBytes) {
    WriteEpoch epoch = Objects.requireNonNull(live.add(key, hash, valueBytes, true));
    try {
      upkeep.noteActivity(live.takeFilled());
    } catch (RuntimeException | Error e) {
      epoch.end();
      throw e;
    }
    return epoch;
  }

  /**
   * Adds a key before the backend can show it. Outside {@link #beginWrite}, the source must itself
   * report the key to every scan that starts before the backend shows it.
   */
  public void add(byte[] key, long hash) {
    add(key, hash, 0);
  }

  /** As the other, for a backend whose scans read the values too. */
  public void add(byte[] key, long hash, int valueBytes) {
    live.add(key, hash, valueBytes, false);
    upkeep.noteActivity(live.takeFilled());
  }

  /** As {@link #add} for the first {@code count} keys, with the mean length of their values. */
  public void addAll(byte[][] keys, long[] hashes, int count, int valueBytes) {
    live.addAll(keys, hashes, count, valueBytes);
    upkeep.noteActivity(live.takeFilled());
  }

  /** Returns the keys that outlast every rebuild. Only where segments never split. */
  public KeptKeys kept() {
    return kept;
  }

  /** Reports a delete, so that memory follows the live keys. Correctness does not depend on it. */
  public void deleted(byte[] key, long hash) {
    live.deleted(key, hash);
    upkeep.noteActivity(false);
  }

  /** As {@link #deleted}, for the keys from {@code from} to {@code to}. */
  public void rangeDeleted(byte[] from, byte[] to) {
    upkeep.noteActivity(live.rangeDeleted(from, to));
  }

  /**
   * Passes every lookup through until the result is run. Before running it, the caller must {@link
   * #add} the keys that it has come to know of, or else {@link #invalidate}.
   */
  public Runnable passThrough(String reason) {
    return live.passThrough(reason);
  }

  /**
   * Passes every lookup through from now on. Returns false if that was so already. Allocates
   * nothing, so it can follow an {@code OutOfMemoryError}.
   */
  public boolean stopFiltering(String reason) {
    return live.stop(reason);
  }

  /** Drops every filter. Lookups pass through until a scan that begins after this call is done. */
  public void invalidate() {
    live.invalidate();
    upkeep.wake();
  }

  /** Counts the bytes of a write that {@link #add} has not heard of, as they pay for upkeep. */
  public void countWritten(long bytes) {
    live.countWritten(bytes);
  }

  /** Returns about how many keys the backend has, with its guess for what is not scanned yet. */
  public long estimatedKeys() {
    return live.table().liveKeys();
  }

  /** Returns how many keys have been added, overwrites included. */
  public long adds() {
    return live.adds();
  }

  /** Waits for the upkeep that is due now, and throws the cause if some of it fails. */
  public void await() throws InterruptedException, ExecutionException {
    upkeep.await(Long.MAX_VALUE, true);
  }

  /** Waits for the upkeep that is due now, through any retries. Returns false on a time-out. */
  public boolean await(Duration timeout) throws InterruptedException {
    try {
      return upkeep.await(TimeUnit.NANOSECONDS.convert(timeout), false);
    } catch (ExecutionException e) {
      throw new AssertionError("A timed wait does not fail fast", e);
    }
  }

  /** Returns why some lookups pass through, or null if every segment filters. */
  public @Nullable String whyPassingThrough() {
    String reason = live.whyPassingThrough();
    if (reason != null) {
      return reason;
    }
    SegmentTable table = live.table();
    if (table.hasUnscannedSegment()) {
      Throwable failure = upkeep.failure();
      if (failure != null) {
        return "the key scan failed: " + failure;
      }
      return upkeep.backsOff() ? Upkeep.BACKING_OFF : "the key scan has not finished";
    }
    return table.segments().stream().allMatch(Segment::hasFilter)
        ? null
        : "the filter budget is exhausted; memory moves here if enough lookups need it";
  }

  /** Returns whether a scan that the gate needs is put off, as scans have taken too much time. */
  public boolean backsOff() {
    return upkeep.backsOff();
  }

  public GateStats stats() {
    SegmentTable table = live.table();
    int filtered = 0;
    long keys = kept.keys();
    for (Segment segment : table.segments()) {
      filtered += segment.hasFilter() ? 1 : 0;
      keys += segment.isUnscanned() ? 0 : segment.liveKeys();
    }
    // Read first, so that it never exceeds the lookups that it is a part of.
    long cacheHits = counters.sum(LookupCounters.CACHE_HITS);
    return new GateStats(
        counters.sum(LookupCounters.SKIPPED),
        counters.sum(LookupCounters.FOUND),
        counters.sum(LookupCounters.FALSE_POSITIVES),
        counters.sum(LookupCounters.PASSED_THROUGH),
        cacheHits,
        upkeep.rebuilds(),
        upkeep.failedRebuilds(),
        upkeep.cpuNanos(),
        table.segments().size(),
        live.whyPassingThrough() == null ? filtered : 0,
        keys,
        table.filterBytes() + kept.sizeInBytes(),
        ScanStats.NONE);
  }

  /** Lists the segments, as those of that shape of prefix, or with null as those of keys. */
  public List<SegmentInfo> describe(@Nullable PrefixShape shape) {
    boolean passingThrough = live.whyPassingThrough() != null;
    return live.table().segments().stream()
        .map(segment -> segment.describe(passingThrough, shape))
        .toList();
  }

  /** Stops the upkeep without waiting for a scan. Lookups pass through; {@link #save} works. */
  @Override
  public void close() {
    live.close();
    upkeep.close();
  }
}
