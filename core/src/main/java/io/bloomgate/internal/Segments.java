package io.bloomgate.internal;

import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.Segment.Origin;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The segments in front of one backend, with their upkeep. Thread-safe; keeps no caller's array.
 *
 * <p>A lookup calls {@link #admit}, and unless that says absent asks the backend and calls {@link
 * #answered}. A write calls {@link #begin()} and {@link #add}, writes to the backend, and then
 * calls {@link Flight#end}. {@link LiveTable} says why that is enough.
 */
public final class Segments implements AutoCloseable {
  /** As {@code segmentKeys}: one segment, for a backend that cannot scan a range in order. */
  public static final long NEVER_SPLIT = Long.MAX_VALUE / 4;

  /** The default for an ordered backend: a second or two of scanning. */
  public static final long DEFAULT_SEGMENT_KEYS = 4_000_000;

  /** The rate for a local backend, where a false positive costs only microseconds. */
  public static final double LOCAL_RATE = 0.01;

  /** As a version: no snapshot. */
  public static final long NOW = Long.MAX_VALUE;

  private static final int STAGE_KEYS = 64;

  /** The points of a rebuild at which a test can hold it. */
  public enum Step {
    RECORDING,
    LANDED,
    SCANNED,
    BUILT
  }

  /**
   * The settings of one gate.
   *
   * @param name what messages call it
   * @param segmentKeys the most keys in one segment, or {@link #NEVER_SPLIT}
   * @param rate the false-positive rate that a full filter still meets
   * @param steps told of each step of each rebuild, on the rebuild's thread
   */
  public record Config(
      String name,
      KeySource source,
      long segmentKeys,
      double rate,
      Budget budget,
      ScheduledExecutorService executor,
      Consumer<Step> steps) {}

  private final KeyHasher hasher;
  private final Policy policy;
  private final LiveTable live;
  private final Upkeep upkeep;
  private final Budget budget;
  private final Tally tally = new Tally();

  /** What a lookup is counted against when it may not use its segment's filter. */
  private final Segment nowhere = Segment.unscanned(Segment.FIRST_KEY, null, 0);

  /** What a lookup is counted against when only the kept keys let it through. */
  private final Segment amongKeptKeys =
      new Segment(Segment.FIRST_KEY, null, new Bits(1, 1), Origin.FITTED, 0, 0);

  private final KeptKeys kept;

  private Segments(Config config, long seed, Table table) {
    this.hasher = new KeyHasher(seed);
    this.policy = new Policy(config.segmentKeys, config.rate);
    this.live = new LiveTable(policy, table);
    this.upkeep = new Upkeep(config, policy, live, hasher);
    this.kept = upkeep.kept;
    this.budget = config.budget;
    budget.join(upkeep);
  }

  /** Returns segments that pass everything through until upkeep has built them. */
  public static Segments create(Config config) {
    return new Segments(config, new SecureRandom().nextLong(), Table.unscanned());
  }

  /**
   * Reads what {@link #save} wrote. The caller vouches that the backend holds no key that it did
   * not hold then. Filters beyond the budget are left out.
   *
   * @param available an upper bound on the bytes that {@code in} really has
   */
  public static Segments load(Config config, DataInput in, long available) throws IOException {
    long seed = in.readLong();
    return new Segments(config, seed, TableFormat.read(in, available, config.budget.free()));
  }

  /** Leaves loaded boundaries as they are, for a backend that cannot change. Before the start. */
  public void keepBoundaries() {
    policy.reshapes = false;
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
    return upkeep.publishing;
  }

  public long hash(byte[] key) {
    return hasher.hash(key, key.length);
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
   * Asks the filter. Returns null, and counts a skipped lookup, if the key is surely absent.
   * Otherwise returns what to give to {@link #answered}.
   *
   * @param version {@link #NOW}, or a snapshot's: a newer filter may lack keys that it still sees
   */
  public @Nullable Segment admit(byte[] key, long hash, long version) {
    Table table = live.visible();
    return admit(table, table.indexOf(key), hash, version);
  }

  /** As the other, where segments never split. This one also asks {@link #kept}. */
  public @Nullable Segment admit(long hash, long version) {
    Table table = live.visible();
    // In this order, as a key is kept before a table is built without it.
    return kept.mightContain(hash) && !table.mightContain(0, hash)
        ? amongKeptKeys
        : admit(table, 0, hash, version);
  }

  /** Returns the keys that outlast every rebuild. Only where segments never split. */
  public KeptKeys kept() {
    return kept;
  }

  /** A key that {@link #admitAll} could not rule out, by its index there. */
  public record Admitted(int index, long hash, Segment segment) {}

  /** As {@link #admit} for each key. Works in stages, so that many cache misses overlap. */
  public List<Admitted> admitAll(byte[][] keys, long version) {
    Table table = live.visible();
    List<Admitted> admitted = new ArrayList<>();
    long[] hashes = new long[Math.min(STAGE_KEYS, keys.length)];
    int[] indexes = new int[hashes.length];
    for (int start = 0; start < keys.length; start += STAGE_KEYS) {
      int count = Math.min(STAGE_KEYS, keys.length - start);
      for (int i = 0; i < count; i++) {
        hashes[i] = hash(keys[start + i]);
        indexes[i] = table.indexOf(keys[start + i]);
      }
      for (int i = 0; i < count; i++) {
        table.prefetch(indexes[i], hashes[i]);
      }
      for (int i = 0; i < count; i++) {
        Segment segment = admit(table, indexes[i], hashes[i], version);
        if (segment != null) {
          admitted.add(new Admitted(start + i, hashes[i], segment));
        }
      }
    }
    return admitted;
  }

  /** Lets the cache miss of a later {@link #add} overlap with what comes before it. */
  public void prefetch(byte[] key, long hash) {
    Table table = live.table();
    table.prefetch(table.indexOf(key), hash);
  }

  private @Nullable Segment admit(Table table, int index, long hash, long version) {
    if (version != NOW && table.segment(index).since > version) {
      return nowhere;
    }
    if (table.mightContain(index, hash)) {
      return table.segment(index);
    }
    // The count varies for one hot key, and the hash for keys that recur with some period.
    if (((tally.increment(Tally.SKIPPED) ^ hash) & (Observations.SAMPLE - 1)) == 0) {
      table.segment(index).observed.skipSampled();
    }
    return null;
  }

  /** Asks the filter without counting a lookup. Returns false if the key is surely absent. */
  public boolean mightContain(byte[] key, long hash) {
    Table table = live.visible();
    return table.mightContain(table.indexOf(key), hash);
  }

  /** As the other, where segments never split. This one also asks {@link #kept}. */
  public boolean mightContain(long hash) {
    return live.visible().mightContain(0, hash) || kept.mightContain(hash);
  }

  /** Counts an admitted lookup, which the cache or else the backend has answered. */
  public void answered(Segment segment, boolean found, boolean cached) {
    boolean judged = segment.bits != null;
    tally.increment(!judged ? Tally.PASSED_THROUGH : found ? Tally.FOUND : Tally.FALSE_POSITIVES);
    if (cached) {
      tally.increment(Tally.CACHE_HITS);
    } else if (!found || segment.origin == Origin.UNSCANNED) {
      // Any lookup shows that a range is being read, and so should be built soon.
      wasted(segment, judged);
    }
  }

  /** Counts a lookup that the caller sent to the backend without asking the filter. */
  public void passedThrough() {
    tally.increment(Tally.PASSED_THROUGH);
  }

  private void wasted(Segment segment, boolean judged) {
    boolean due = budget.wasted();
    long window = Policy.window(segment);
    if (!judged) {
      segment.observed.passedThrough();
    } else if (segment.observed.falsePositive(window)) {
      due |= segment.observed.judge(window, policy.rate, segment.expectedRate());
    }
    if (due) {
      upkeep.wake();
    }
  }

  /** Starts a write. No rebuild scans until it has ended, so it must not take long. */
  public Flight begin() {
    return live.begin();
  }

  /** As {@link #begin()} and {@link #add} together, which takes the lock only once. */
  public Flight begin(byte[] key, long hash) {
    boolean due;
    Flight flight;
    synchronized (live) {
      due = live.add(key, hash);
      flight = live.begin();
    }
    if (due) {
      try {
        upkeep.wake();
      } catch (RuntimeException | Error e) {
        flight.end();
        throw e;
      }
    }
    return flight;
  }

  /**
   * Adds a key before the backend can show it. Without a {@link Flight} around it, the source must
   * itself report the key to every scan that starts before the backend shows it.
   */
  public void add(byte[] key, long hash) {
    if (live.add(key, hash)) {
      upkeep.wake();
    }
  }

  /** Reports a delete, so that memory follows the live keys. Correctness does not depend on it. */
  public void deleted(byte[] key, long hash) {
    if (live.deleted(key, hash)) {
      upkeep.wake();
    }
  }

  /** As {@link #deleted}, for the keys from {@code from} to {@code to}. */
  public void rangeDeleted(byte[] from, byte[] to) {
    if (live.rangeDeleted(from, to)) {
      upkeep.wake();
    }
  }

  /**
   * Passes every lookup through until the result is run. Before running it, the caller must {@link
   * #add} the keys that it has come to know of, or else {@link #invalidate}.
   */
  public Runnable suspend(String reason) {
    return live.suspend(reason);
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

  /** Waits for the upkeep that is due now, and throws the cause if some of it fails. */
  public void await() throws InterruptedException, ExecutionException {
    upkeep.await(Long.MAX_VALUE, true, this::activity);
  }

  /** Waits for the upkeep that is due now, through any retries. Returns false on a time-out. */
  public boolean await(Duration timeout) throws InterruptedException {
    try {
      return upkeep.await(TimeUnit.NANOSECONDS.convert(timeout), false, this::activity);
    } catch (ExecutionException e) {
      throw new AssertionError("A timed wait does not fail fast", e);
    }
  }

  private long activity() {
    return live.writes() + tally.sum(Tally.FALSE_POSITIVES) + tally.sum(Tally.PASSED_THROUGH);
  }

  /** Returns why some lookups pass through, or null if every segment filters. */
  public @Nullable String whyPassingThrough() {
    String suspension = live.suspension();
    if (suspension != null) {
      return suspension;
    }
    List<Segment> segments = live.table().segments();
    if (segments.stream().anyMatch(segment -> segment.origin == Origin.UNSCANNED)) {
      Throwable failure = upkeep.failure();
      return failure == null ? "the key scan has not finished" : "the key scan failed: " + failure;
    }
    return segments.stream().anyMatch(segment -> segment.bits == null)
        ? "the filter budget is exhausted"
        : null;
  }

  public GateStats stats() {
    Table table = live.table();
    int filtered = 0;
    long keys = kept.keys();
    for (Segment segment : table.segments()) {
      filtered += segment.bits == null ? 0 : 1;
      keys += segment.origin == Origin.UNSCANNED ? 0 : segment.liveKeys();
    }
    // Read first, so that it never exceeds the lookups that it is a part of.
    long cacheHits = tally.sum(Tally.CACHE_HITS);
    return new GateStats(
        tally.sum(Tally.SKIPPED),
        tally.sum(Tally.FOUND),
        tally.sum(Tally.FALSE_POSITIVES),
        tally.sum(Tally.PASSED_THROUGH),
        cacheHits,
        upkeep.rebuilds.get(),
        upkeep.failedRebuilds.get(),
        upkeep.cpuNanos.get(),
        table.segments().size(),
        live.suspension() == null ? filtered : 0,
        keys,
        table.filterBytes() + kept.sizeInBytes());
  }

  public List<SegmentInfo> describe() {
    boolean suspended = live.suspension() != null;
    return live.table().segments().stream().map(segment -> segment.describe(suspended)).toList();
  }

  /** Stops the upkeep without waiting for a scan. Lookups pass through; {@link #save} works. */
  @Override
  public void close() {
    live.close();
    upkeep.close();
    budget.leave(upkeep);
  }
}
