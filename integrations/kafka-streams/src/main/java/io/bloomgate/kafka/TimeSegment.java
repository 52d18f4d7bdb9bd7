package io.bloomgate.kafka;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.generation.Generations;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Segment;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * One of the RocksDB instances of a window store, with one filter of the record keys that it has at
 * any time. Deletes are not reported, since a key may have other entries, and the filter goes with
 * its time segment anyway.
 */
final class TimeSegment implements Generations.Part, KeySource {
  /** Far more entries than one write brings. */
  private static final int MOST_ENTRIES_AT_ONCE = 50_000;

  /** Any of its times, divided by the length of a time segment. */
  final long id;

  final StoreKeys keys;
  private final Segments segments;

  TimeSegment(long id, StoreKeys keys, Function<KeySource, Segments> segments) {
    this.id = id;
    this.keys = keys;
    this.segments = segments.apply(this);
  }

  @Override
  public Segments segments() {
    return segments;
  }

  long hashOfStored(byte[] stored, int length) {
    return segments.hash(stored, WindowKeys.keyLength(length));
  }

  /**
   * Gives a time segment that a write has just made a filter with room for that many keys. The
   * caller holds the write lock, and no lookup knows of this time segment yet.
   *
   * <p>It nearly always holds the entries of that one write. But Kafka may have opened old files
   * that it had overlooked, so the entries are read rather than assumed. If they are many, or
   * cannot be read, they are left to the upkeep.
   */
  void filterAtOnce(long expectedKeys) {
    segments.presize(expectedKeys);
    int[] entries = {0};
    try {
      keys.forEach(
          Segment.FIRST_KEY,
          null,
          (stored, length) -> {
            segments.add(stored, hashOfStored(stored, length));
            return ++entries[0] < MOST_ENTRIES_AT_ONCE;
          });
    } catch (RocksDBException | RuntimeException retriedAndLoggedByUpkeep) {
      entries[0] = MOST_ENTRIES_AT_ONCE;
    }
    if (entries[0] == MOST_ENTRIES_AT_ONCE) {
      segments.invalidate();
    }
  }

  /**
   * Record keys of different lengths do not sort as their stored keys do. So the sink gets only the
   * hash of each, and the stored key as the place from which a later call goes on. That is enough,
   * as the one segment is never split.
   */
  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) throws RocksDBException {
    try {
      keys.forEach(from, to, new Hashes(sink));
    } finally {
      if (!keys.isOpen()) {
        // It has expired, which the upkeep should not report as a failure.
        segments.close();
      }
    }
  }

  /** Leaves out the repeats of a key, which nearly always follow it, as they need no room. */
  private final class Hashes implements StoreKeys.Visitor {
    private final Sink sink;
    private boolean first = true;
    private long previous;

    Hashes(Sink sink) {
      this.sink = sink;
    }

    @Override
    public boolean visit(byte[] stored, int length) {
      long hash = hashOfStored(stored, length);
      boolean repeat = !first && hash == previous;
      first = false;
      previous = hash;
      return (repeat || sink.acceptHash(hash)) && sink.pass(stored, length);
    }
  }

  @Override
  public List<Span> layout() throws RocksDBException {
    return keys.layout();
  }

  /** Frees the filter, and returns once no scan uses RocksDB. */
  void close() {
    segments.close();
    keys.close();
  }
}
