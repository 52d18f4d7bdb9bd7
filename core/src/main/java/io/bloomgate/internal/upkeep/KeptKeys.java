package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.HashBuffer;
import io.bloomgate.internal.bloom.Sizing;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys that no rebuild may drop, because a scan cannot show that they are no longer needed. A
 * transaction whose end nobody reports may still commit one, or still see one that was deleted.
 *
 * <p>They are held in a list of Bloom filters that only grows. New keys go to the last filter, and
 * when that is full a larger one is appended. A key that some filter already lets through is not
 * added again, so repeated writes and repeated scans take no room.
 *
 * <p>A query asks every filter, so their false positives add up. The first scan's keys, which are
 * usually most, get one filter at the gate's own rate. Each other filter gets an eighth of that
 * rate, and seven of them hold ten million keys.
 *
 * <p>Thread-safe. Queries take no lock, and are ordered after adds as those of a segment are.
 */
public final class KeptKeys {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");
  private static final long FIRST_CAPACITY = 4096;

  /** Below this many keys the filters are small, and it is their number that costs. */
  private static final long FEW_KEYS = 1_000_000;

  private final String name;
  private final double rate;
  private final FilterBudget budget;

  private volatile BlockedBloom[] filters = {};
  private volatile long keys;
  private volatile long bytes;

  // Guarded by this.
  private long room;
  private boolean warned;

  KeptKeys(String name, double rate, FilterBudget budget) {
    this.name = name;
    this.rate = rate;
    this.budget = budget;
  }

  /** Returns false if the hash was surely never added. */
  public boolean mightContain(long hash) {
    for (BlockedBloom filter : filters) {
      if (filter.mightContain(hash)) {
        return true;
      }
    }
    return false;
  }

  /** Adds a key for good. If this throws, it has added nothing and lost nothing. */
  public synchronized void add(long hash) {
    if (mightContain(hash)) {
      return;
    }
    if (room == 0) {
      long capacity = Math.max(FIRST_CAPACITY, keys < FEW_KEYS ? 4 * keys : keys);
      BlockedBloom filter = allocate(capacity, rate / 8);
      if (filter != null) {
        try {
          append(filter, 0, capacity);
        } finally {
          budget.release(filter.sizeInBytes());
        }
        budget.changed();
      }
      // Without a new filter, the last one goes on filling.
      room = capacity;
    }
    filters[filters.length - 1].addExclusively(hash);
    room--;
    keys = keys + 1;
  }

  /**
   * Returns a filter whose bytes stay reserved until the caller releases them, or null if the
   * budget has no room for one that would help.
   */
  private synchronized @Nullable BlockedBloom allocate(long capacity, double filterRate) {
    double bitsPerKey = Sizing.bitsPerKey(filterRate);
    long wanted = Math.min((long) (capacity * bitsPerKey / 8), 8 * BlockedBloom.MAX_WORDS);
    long granted = budget.reserveForKeptKeys(wanted);
    long used = 0;
    try {
      warnIf(granted < wanted);
      int probes = Sizing.probes(Math.max(1, bitsPerKey * granted / wanted));
      if (granted < bytes / 8) {
        return null;
      }
      BlockedBloom filter = new BlockedBloom(probes, Math.max(1, granted / (8L * probes)));
      used = filter.sizeInBytes();
      return filter;
    } finally {
      budget.release(granted - used);
    }
  }

  private synchronized void warnIf(boolean overBudget) {
    if (overBudget && !warned) {
      warned = true;
      LOG.log(
          Level.WARNING,
          name
              + ": the keys that it must keep exceed the filter budget, so more absent lookups will"
              + " reach the backend; answers stay right. Raise the budget, or declare autoCommit()"
              + " so that deleted keys can leave");
    }
  }

  private synchronized void append(BlockedBloom filter, long keysInIt, long capacity) {
    BlockedBloom[] longer = Arrays.copyOf(filters, filters.length + 1);
    longer[filters.length] = filter;
    filters = longer;
    bytes = bytes + filter.sizeInBytes();
    keys = keys + keysInIt;
    room = capacity - keysInIt;
  }

  /** Returns a way to add the keys of a scan, which sizes one filter for them. */
  public Load load() {
    return new Load();
  }

  /**
   * The keys of one scan, which are kept once {@link #finish} has returned true. If they are too
   * many to buffer, the first pass only counts them, and a second fills a filter of the right size.
   * That is done outside the lock, which writers need. Not thread-safe.
   */
  public final class Load implements AutoCloseable {
    private final HashBuffer buffer = new HashBuffer(budget.workspace());
    private long count;
    private boolean secondPass;

    /** Null where the keys join the last filter of the list. */
    private @Nullable BlockedBloom filter;

    private long capacity;

    private Load() {}

    public void add(long hash) {
      if (mightContain(hash)) {
        return;
      }
      if (secondPass) {
        place(hash);
      } else if (count == buffer.size() && !buffer.tryAdd(hash)) {
        buffer.clear();
      }
      count++;
    }

    private void place(long hash) {
      if (filter == null) {
        KeptKeys.this.add(hash);
      } else {
        filter.addExclusively(hash);
      }
    }

    /** Returns false if the scan must run once more. */
    public boolean finish() {
      if (!secondPass) {
        capacity = (long) (count * RebuildPolicy.SETTLED_ROOM);
        filter = count > Math.max(FIRST_CAPACITY, 2 * keys) ? allocate(capacity, rate) : null;
        if (count > buffer.size()) {
          secondPass = true;
          count = 0;
          return false;
        }
        buffer.forEach(this::place);
      }
      if (filter != null) {
        append(filter, count, Math.max(count, capacity));
      }
      return true;
    }

    @Override
    public void close() {
      buffer.clear();
      if (filter != null) {
        budget.release(filter.sizeInBytes());
        filter = null;
        budget.changed();
      }
    }
  }

  public long keys() {
    return keys;
  }

  public long sizeInBytes() {
    return bytes;
  }
}
