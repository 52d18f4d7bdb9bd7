package io.bloomgate.store.internal;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.generation.Generations;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.store.internal.StoreFamily.Need;
import io.bloomgate.store.internal.expiry.MergedCursor;
import io.bloomgate.store.internal.expiry.StoredValues;
import io.bloomgate.store.internal.rocks.ByteCursor;
import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.store.internal.rocks.RocksCursor;
import io.bloomgate.store.internal.rocks.RocksSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The reads of an {@link ExpiringFamily}, as it is now or as it was in a snapshot. Thread-safe.
 *
 * <p>A read takes the time before it asks any generation. With a later time, it could find an entry
 * expired that a write had meanwhile replaced in a generation that it had asked already.
 */
public final class ExpiringView {
  private static final byte[][] NONE = {};

  private final ExpiringFamily family;
  private final Generations<Generation> generations;
  private final @Nullable Moment moment;
  private final ToLongFunction<Generation> versions;

  /** What a snapshot has of one family. Its time stands still. */
  record Moment(RocksSnapshot snapshot, List<Generation> parts, long time) {}

  ExpiringView(ExpiringFamily family) {
    this(family, null);
  }

  ExpiringView(ExpiringFamily family, @Nullable Moment moment) {
    this.family = family;
    this.generations = family.log.generations;
    this.moment = moment;
    this.versions = moment == null ? part -> Segments.NOW : part -> viewOf(part).version();
  }

  private List<Generation> parts() {
    if (moment == null) {
      return generations.parts();
    }
    family.backend.checkOpen();
    moment.snapshot.checkOpen();
    return moment.parts;
  }

  private long now() {
    return moment == null ? family.clock.now() : moment.time;
  }

  private ReadView viewOf(Generation part) {
    return moment == null ? ReadView.LATEST : moment.snapshot.viewOf(part.family.backend);
  }

  public byte @Nullable [] lookUp(byte[] key, Need need) {
    long stamp = family.rangeDeletes.tryOptimisticRead();
    byte[] value = find(key, need);
    return value != null || isUndisturbed(stamp)
        ? value
        : betweenRangeDeletes(() -> find(key, need));
  }

  /**
   * A batch that deletes a range and then puts a key in it moves that key to the newest generation.
   * A read that has run beside it may have missed the key in both places, and must be repeated.
   */
  private boolean isUndisturbed(long stamp) {
    return moment != null || family.rangeDeletes.validate(stamp);
  }

  private <T extends @Nullable Object> T betweenRangeDeletes(Supplier<T> read) {
    long stamp = family.rangeDeletes.readLock();
    try {
      return read.get();
    } finally {
      family.rangeDeletes.unlockRead(stamp);
    }
  }

  /** Most absent keys end at the filters, which need no clock. */
  private byte @Nullable [] find(byte[] key, Need need) {
    return generations.skips(parts(), key, versions) ? null : read(key, need);
  }

  private byte @Nullable [] read(byte[] key, Need need) {
    // Even whether a key is there depends on its stored value.
    Need ofStored = need == Need.PRESENCE ? Need.VALUE : need;
    byte[] stored =
        family.retrying(
            () -> {
              Read read = new Read(ofStored, now());
              return generations.find(parts(), key, versions, read);
            });
    return stored == null || need == Need.PRESENCE ? stored : StoredValues.value(stored);
  }

  private final class Read implements Generations.Reader<Generation> {
    private final Need need;
    private final long now;

    Read(Need need, long now) {
      this.need = need;
      this.now = now;
    }

    @Override
    public byte @Nullable [] read(Generation part, byte[] key, long hash, Probe probe) {
      return part.family.read(key, hash, probe, viewOf(part), need);
    }

    @Override
    public boolean isLive(byte[] stored) {
      return StoredValues.deadline(stored) > now;
    }
  }

  /** Gives {@code found} each value that is there, with the index of its key. */
  public void getAll(byte[][] keys, ObjIntConsumer<byte[]> found) {
    family.backend.checkOpen();
    long stamp = family.rangeDeletes.tryOptimisticRead();
    byte[] @Nullable [] live = findAll(keys);
    if (!isUndisturbed(stamp)) {
      live = betweenRangeDeletes(() -> findAll(keys));
    }
    for (int index = 0; index < live.length; index++) {
      byte[] stored = live[index];
      if (stored != null) {
        found.accept(StoredValues.value(stored), index);
      }
    }
  }

  /** Returns what is stored for each live key, or an empty array if the filters skip them all. */
  private byte[] @Nullable [] findAll(byte[][] keys) {
    List<Generation> parts = parts();
    int[] asked =
        IntStream.range(0, keys.length)
            .filter(index -> !generations.skips(parts, keys[index], versions))
            .toArray();
    if (asked.length == 0) {
      return NONE;
    }
    byte[] @Nullable [] live = family.retrying(() -> readLive(keys, asked));
    boolean judged = parts.stream().allMatch(part -> part.segments().whyPassingThrough() == null);
    for (int index : asked) {
      generations.count(true, judged, live[index] != null);
    }
    return live;
  }

  /** Asks each generation for those of the keys that no newer one has. */
  private byte[] @Nullable [] readLive(byte[][] keys, int[] indexes) {
    long now = now();
    byte[] @Nullable [] newest = new byte[keys.length][];
    for (Generation part : parts()) {
      int[] left = IntStream.of(indexes).filter(index -> newest[index] == null).toArray();
      byte[][] wanted = IntStream.of(left).mapToObj(index -> keys[index]).toArray(byte[][]::new);
      part.family.getAll(wanted, viewOf(part), (stored, i) -> newest[left[i]] = stored);
    }
    for (int index : indexes) {
      byte[] stored = newest[index];
      newest[index] = stored != null && StoredValues.deadline(stored) > now ? stored : null;
    }
    return newest;
  }

  /**
   * Opens a scan of {@code from <= key < to}, where null is no bound. It needs no snapshot: only
   * the newest generation takes writes, so the scan sees the moment at which that one is opened.
   */
  public ByteCursor scan(byte @Nullable [] from, byte @Nullable [] to) {
    ByteCursor cursor = betweenRangeDeletes(() -> family.retrying(() -> open(from, to)));
    family.scans.increment();
    family.turnover.scanned();
    return cursor;
  }

  private ByteCursor open(byte @Nullable [] from, byte @Nullable [] to) {
    long now = now();
    List<RocksCursor> cursors = new ArrayList<>();
    try {
      for (Generation part : parts()) {
        cursors.add(part.family.backend.scan(viewOf(part), from, to, null));
      }
      return new MergedCursor(cursors, now, family.emptyScans::increment);
    } catch (RuntimeException | Error e) {
      cursors.forEach(RocksCursor::release);
      throw e;
    }
  }
}
