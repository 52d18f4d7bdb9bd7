package io.bloomgate.internal.prefix;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.BulkAdds;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * All filters in front of one ordered backend: those of its keys, and those of each shape of
 * prefix. A method that {@link Segments} has too does the same for all of them. Thread-safe.
 */
public final class OrderedFilters implements AutoCloseable {
  /**
   * What filters need of their backend.
   *
   * @param storedLength returns how many bytes of the given prefix some stored key starts with, or
   *     -1 if that is not quick to tell. Null if the backend cannot be filtered.
   */
  public record Config(
      GateConfig keys,
      @Nullable ToIntFunction<byte[]> storedLength,
      UpkeepEnvironment environment) {}

  private final Segments keys;
  private final PrefixFilters prefixes;
  private final @Nullable ShapeLearner learner;
  private final PrefixScans scans;

  private OrderedFilters(Config config, Segments keys) {
    this.keys = keys;
    this.prefixes = new PrefixFilters(config.keys, config.environment, keys);
    this.learner =
        config.storedLength == null ? null : new ShapeLearner(prefixes, config.storedLength);
    this.scans = new PrefixScans(prefixes, learner);
  }

  public static OrderedFilters create(Config config, long seed) {
    return new OrderedFilters(config, Segments.create(config.keys, config.environment, seed, null));
  }

  /**
   * Reads what {@link #save} wrote, or without {@code hasShapes} what {@link Segments#save} did.
   */
  public static OrderedFilters load(Config config, DataInput in, long available, boolean hasShapes)
      throws IOException {
    OrderedFilters filters =
        new OrderedFilters(
            config, Segments.load(config.keys, config.environment, null, in, available));
    try {
      if (hasShapes) {
        filters.prefixes.read(in, available);
      }
      return filters;
    } catch (IOException | RuntimeException | Error e) {
      filters.close();
      throw e;
    }
  }

  public void save(DataOutput out) throws IOException {
    keys.save(out);
    prefixes.save(out);
  }

  /** Returns the segments of the keys, for lookups. All writes run within their epochs. */
  public Segments keys() {
    return keys;
  }

  public PrefixScans scans() {
    return scans;
  }

  /** Returns the segments of the keys, and then those of each shape. */
  private List<Segments> all() {
    List<Segments> all = new ArrayList<>(List.of(keys));
    for (ShapeFilter filter : prefixes.shapes()) {
      all.add(filter.segments);
    }
    return all;
  }

  public void keepBoundaries() {
    all().forEach(Segments::keepBoundaries);
  }

  /** Starts the upkeep. Until then no shape is learned or dropped. */
  public void start() {
    keys.start();
    prefixes.start();
  }

  /**
   * Filters the prefixes of that shape from now on, whether it pays or not.
   *
   * @throws IllegalArgumentException if too many are declared
   */
  public void declare(PrefixShape shape) {
    prefixes.declare(shape);
  }

  /** Prefers these shapes to others that would skip the same scans. */
  public void suggest(List<PrefixShape> shapes) {
    if (learner != null) {
      learner.suggest(shapes);
    }
  }

  /** Lets the cache misses of a later add overlap, for the shapes alone. */
  public void prefetchPrefixes(byte[] key) {
    for (ShapeFilter filter : prefixes.shapes()) {
      filter.prefetch(key);
    }
  }

  public WriteEpoch beginWrite(byte[] key, long hash, int valueBytes) {
    if (prefixes.shapes().length > 0) {
      // Each filter has a lock, which would have their cache misses wait for each other.
      keys.prefetch(key, hash);
      prefetchPrefixes(key);
    }
    WriteEpoch epoch = keys.beginWrite(key, hash, valueBytes);
    try {
      addPrefixes(key, valueBytes);
    } catch (RuntimeException | Error e) {
      epoch.end();
      throw e;
    }
    return epoch;
  }

  /** Adds a key that the backend has had since before the start. */
  public void add(byte[] key) {
    keys.add(key, keys.hash(key));
    addPrefixes(key, 0);
  }

  /** Adds a key within an epoch. That is complete only once {@code adds} has been flushed. */
  public void add(BulkAdds adds, byte[] key, long hash, int valueBytes) {
    adds.add(keys, key, hash, valueBytes);
    addPrefixes(key, valueBytes);
  }

  private void addPrefixes(byte[] key, int valueBytes) {
    ShapeFilter[] shapes = prefixes.shapes();
    if (shapes.length > 0) {
      for (ShapeFilter filter : shapes) {
        filter.add(key, valueBytes);
      }
      prefixes.settleNowAndThen();
    }
  }

  public void deleted(byte[] key, long hash) {
    keys.deleted(key, hash);
    for (ShapeFilter filter : prefixes.shapes()) {
      filter.deleted(key, keys);
    }
  }

  public void rangeDeleted(byte[] from, byte[] to) {
    all().forEach(segments -> segments.rangeDeleted(from, to));
  }

  public void countWritten(long bytes) {
    all().forEach(segments -> segments.countWritten(bytes));
  }

  /**
   * A shape that is added later does not pass through. So a write of unknown keys must begin its
   * epoch before this call, which makes that shape's first scan wait for it.
   */
  public Runnable passThrough(String reason) {
    List<Runnable> resumes = all().stream().map(each -> each.passThrough(reason)).toList();
    return () -> resumes.forEach(Runnable::run);
  }

  public void invalidate() {
    all().forEach(Segments::invalidate);
  }

  public void await() throws InterruptedException, ExecutionException {
    awaitEach(
        segments -> {
          segments.await();
          return true;
        });
  }

  public boolean await(Duration timeout) throws InterruptedException {
    long start = System.nanoTime();
    return awaitEach(segments -> segments.await(timeout.minusNanos(System.nanoTime() - start)));
  }

  private interface Wait<E extends Exception> {
    boolean on(Segments segments) throws InterruptedException, E;
  }

  private <E extends Exception> boolean awaitEach(Wait<E> wait) throws InterruptedException, E {
    prefixes.settle();
    for (Segments segments : all()) {
      try {
        if (!wait.on(segments)) {
          return false;
        }
      } catch (IllegalStateException closed) {
        // A shape that has been dropped meanwhile has nothing left to wait for.
        if (all().contains(segments)) {
          throw closed;
        }
      }
    }
    return true;
  }

  public GateStats stats() {
    return prefixes.stats();
  }

  /** Lists the segments of the keys, and then those of each shape. */
  public List<SegmentInfo> describe() {
    List<SegmentInfo> described = new ArrayList<>(keys.describe(null));
    for (ShapeFilter filter : prefixes.shapes()) {
      described.addAll(filter.segments.describe(filter.shape));
    }
    return List.copyOf(described);
  }

  @Override
  public void close() {
    prefixes.close();
    keys.close();
  }
}
