package io.bloomgate.internal.prefix;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.ScanStats;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.prefix.ShapeFilter.Load;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shapes of prefix that one backend has filters for, as they come and go. Thread-safe. */
final class PrefixFilters {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** The most shapes that are learned, and the most that can be declared besides. */
  static final int MAX_SHAPES = 4;

  /** The accounts are settled at one in this many writes and opened scans, by chance. */
  private static final int SETTLE_EVERY = 4096;

  /** Even for few keys, a dropped shape costs the scans that it takes to learn it again. */
  private static final long MIN_BUILD_NANOS = 50_000_000;

  /** A shape that would have saved that much time lately, and that much for each scan. */
  record Proposal(PrefixShape shape, long savedNanos, long scanNanos) {}

  final LongAdder opened = new LongAdder();
  final LongAdder empty = new LongAdder();

  private final GateConfig config;
  private final UpkeepEnvironment environment;
  private final Segments keys;

  /** Replaced as a whole, under this object's lock. */
  private volatile ShapeFilter[] shapes = {};

  // Guarded by this.
  private boolean started;
  private boolean closed;
  private long droppedSkips;
  private long droppedRebuilds;
  private long droppedFailures;
  private long droppedUpkeepNanos;

  PrefixFilters(GateConfig config, UpkeepEnvironment environment, Segments keys) {
    this.config = config;
    this.environment = environment;
    this.keys = keys;
  }

  /** Returns the shapes as they are now, the oldest first. The caller must not change the array. */
  ShapeFilter[] shapes() {
    return shapes;
  }

  synchronized void start() {
    started = true;
    for (ShapeFilter filter : shapes) {
      filter.segments.start();
    }
  }

  /** Adds the shape unless it is there, and keeps it whether it pays or not. */
  synchronized void declare(PrefixShape shape) {
    ShapeFilter filter = find(shape);
    if (filter != null && filter.declared) {
      return;
    }
    List<PrefixShape> declared =
        Stream.of(shapes).filter(each -> each.declared).map(each -> each.shape).toList();
    if (declared.size() == MAX_SHAPES) {
      throw new IllegalArgumentException(
          config.name()
              + " has "
              + MAX_SHAPES
              + " declared prefix shapes, which is the most: "
              + declared);
    }
    if (filter == null && shapes.length >= 2 * MAX_SHAPES) {
      // Shapes that were declared before the last open count as learned, so they can add up.
      drop(Stream.of(shapes).filter(each -> !each.declared).findFirst().orElseThrow());
    }
    (filter != null ? filter : create(shape, ShapeFilter.USUAL_SCAN_NANOS)).declared = true;
  }

  /**
   * Adds the proposed shapes. Where there is no room, one takes the place of a shape that has saved
   * less than half as much since the last call.
   */
  synchronized void consider(List<Proposal> proposals) {
    Map<ShapeFilter, Long> savings = new LinkedHashMap<>();
    for (ShapeFilter filter : shapes) {
      if (!filter.declared) {
        savings.put(filter, filter.takeSavedNanos());
      }
    }
    for (Proposal proposal : proposals) {
      if (!started || closed || find(proposal.shape) != null) {
        continue;
      }
      if (savings.size() >= MAX_SHAPES) {
        Map.Entry<ShapeFilter, Long> least =
            Collections.min(savings.entrySet(), Map.Entry.comparingByValue());
        if (2 * least.getValue() >= proposal.savedNanos) {
          return;
        }
        drop(least.getKey());
        savings.remove(least.getKey());
      }
      savings.put(create(proposal.shape, proposal.scanNanos), proposal.savedNanos);
    }
  }

  private @Nullable ShapeFilter find(PrefixShape shape) {
    return Stream.of(shapes).filter(each -> each.shape.equals(shape)).findAny().orElse(null);
  }

  private ShapeFilter create(PrefixShape shape, long scanNanos) {
    if (closed) {
      throw new IllegalStateException(config.name() + " is closed");
    }
    LOG.log(Level.DEBUG, () -> config.name() + " filters prefixes of " + shape);
    return add(
        shape,
        Segments.create(configOf(shape), environment, environment.newSeed(), keys),
        scanNanos);
  }

  private GateConfig configOf(PrefixShape shape) {
    return new GateConfig(
        config.name() + ", prefixes of " + shape,
        new PrefixSource(config.source(), shape),
        config.segmentKeys(),
        config.rate(),
        config.budget());
  }

  /** Writes see the shape before its upkeep starts. The documentation of this package says why. */
  private ShapeFilter add(PrefixShape shape, Segments segments, long scanNanos) {
    ShapeFilter filter = new ShapeFilter(shape, segments, scanNanos, load());
    ShapeFilter[] more = Arrays.copyOf(shapes, shapes.length + 1);
    more[shapes.length] = filter;
    shapes = more;
    if (started) {
      segments.start();
    }
    return filter;
  }

  private void drop(ShapeFilter filter) {
    shapes = Stream.of(shapes).filter(each -> each != filter).toArray(ShapeFilter[]::new);
    filter.segments.close();
    GateStats last = filter.segments.stats();
    droppedSkips += last.skipped();
    droppedRebuilds += last.rebuilds();
    droppedFailures += last.failedRebuilds();
    droppedUpkeepNanos += last.upkeepNanos();
    LOG.log(Level.DEBUG, () -> config.name() + " no longer filters prefixes of " + filter.shape);
  }

  /** Called for each write and opened scan while there are shapes. */
  void settleNowAndThen() {
    if (ThreadLocalRandom.current().nextInt(SETTLE_EVERY) == 0) {
      settle();
    }
  }

  /** Drops the shapes that have stopped paying. */
  synchronized void settle() {
    Load now = load();
    long buildNanos = buildNanos();
    for (ShapeFilter filter : shapes) {
      if (!filter.settle(now, buildNanos) && started && !closed) {
        drop(filter);
      }
    }
  }

  /**
   * Returns whether some shape should have skipped an empty scan, as no stored key starts with more
   * than {@code storedLength} bytes of its prefix. That shape's upkeep hears of the wasted time.
   */
  boolean blame(byte[] scanned, int storedLength, long nanos) {
    for (ShapeFilter filter : shapes) {
      byte[] prefix = filter.prefixOf(scanned, scanned.length);
      if (prefix != null && prefix.length > storedLength) {
        filter.segments.wasted(prefix, nanos);
        return true;
      }
    }
    return false;
  }

  synchronized Load load() {
    return new Load(keys.adds(), opened.sum() + skipped());
  }

  private long skipped() {
    return droppedSkips
        + Stream.of(shapes).mapToLong(filter -> filter.segments.stats().skipped()).sum();
  }

  /** Guesses how long it takes to build the filters of one more shape. */
  long buildNanos() {
    return Math.max(MIN_BUILD_NANOS, keys.estimatedKeys() * ScanCost.NANOS_PER_KEY);
  }

  /**
   * Returns the statistics of the keys, with the scans, and the upkeep and memory of all shapes.
   */
  synchronized GateStats stats() {
    Map<PrefixShape, GateStats> byShape = new LinkedHashMap<>();
    for (ShapeFilter filter : shapes) {
      byShape.put(filter.shape, filter.segments.stats());
    }
    // Read first, so that it never exceeds the scans that it is a part of.
    long wereEmpty = empty.sum();
    ToLongFunction<ToLongFunction<GateStats>> sum =
        count -> byShape.values().stream().mapToLong(count).sum();
    GateStats own = keys.stats();
    return new GateStats(
        own.skipped(),
        own.found(),
        own.falsePositives(),
        own.passedThrough(),
        own.cacheHits(),
        own.rebuilds() + droppedRebuilds + sum.applyAsLong(GateStats::rebuilds),
        own.failedRebuilds() + droppedFailures + sum.applyAsLong(GateStats::failedRebuilds),
        own.upkeepNanos() + droppedUpkeepNanos + sum.applyAsLong(GateStats::upkeepNanos),
        own.segments(),
        own.filteredSegments(),
        own.keys(),
        own.filterBytes() + sum.applyAsLong(GateStats::filterBytes),
        new ScanStats(
            droppedSkips + sum.applyAsLong(GateStats::skipped), opened.sum(), wereEmpty, byShape));
  }

  /** Writes the shapes with their filters. docs/formats.md has the layout. */
  void save(DataOutput out) throws IOException {
    ShapeFilter[] saved = shapes;
    out.writeByte(saved.length);
    for (ShapeFilter filter : saved) {
      out.writeUTF(filter.shape.toString());
      filter.segments.save(out);
    }
  }

  /** Adds what {@link #save} wrote. Before the start; if it throws, the caller closes this. */
  synchronized void read(DataInput in, long available) throws IOException {
    for (int left = in.readUnsignedByte(); left > 0; left--) {
      PrefixShape shape;
      try {
        shape = PrefixShape.parse(in.readUTF());
      } catch (IllegalArgumentException e) {
        throw new IOException("it is corrupt in a prefix shape", e);
      }
      Segments segments = Segments.load(configOf(shape), environment, keys, in, available);
      add(shape, segments, ShapeFilter.USUAL_SCAN_NANOS);
    }
  }

  /** Stops all upkeep. The shapes stay, so that writes still reach them and they can be saved. */
  synchronized void close() {
    closed = true;
    for (ShapeFilter filter : shapes) {
      filter.segments.close();
    }
  }
}
