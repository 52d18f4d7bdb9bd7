package io.bloomgate.internal;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Segments that cover the key space, in order. Boundaries and filters change only as a whole. */
final class Table {
  private final Segment[] segments;
  private final @Nullable Router router;

  /** Each segment's {@link Bits#lines}, so that a lookup need not go through the segment. */
  private final long[][] lines;

  @SuppressWarnings("UnusedVariable") // See prefetch.
  private int coincidences;

  Table(List<Segment> segments) {
    this.segments = segments.toArray(Segment[]::new);
    this.lines =
        segments.stream().map(s -> s.bits == null ? null : s.bits.lines()).toArray(long[][]::new);
    byte[][] boundaries = segments.stream().skip(1).map(s -> s.from).toArray(byte[][]::new);
    this.router = boundaries.length == 0 ? null : new Router(boundaries);
  }

  /** Returns a table that knows nothing, and so passes everything through. */
  static Table unscanned() {
    return new Table(List.of(Segment.unscanned(Segment.FIRST_KEY, null, 0)));
  }

  Segment route(byte[] key) {
    return segments[indexOf(key)];
  }

  Segment segment(int index) {
    return segments[index];
  }

  boolean mightContain(int index, long hash) {
    long[] words = lines[index];
    if (words != null) {
      return Bits.mightContain(words, hash);
    }
    Bits bits = segments[index].bits;
    return bits == null || bits.mightContain(hash);
  }

  /** Starts to load what a query or add of the hash will need, and does not wait for it. */
  void prefetch(int index, long hash) {
    long[] words = lines[index];
    // Java has no prefetch, and drops a load whose result is not used.
    if (words != null && Bits.touch(words, hash) == hash) {
      coincidences++;
    }
  }

  int indexOf(byte[] key) {
    return router == null ? 0 : router.route(key);
  }

  /** Returns a view, which the caller must not change. */
  List<Segment> segments() {
    return Arrays.asList(segments);
  }

  long filterBytes() {
    long bytes = 0;
    for (Segment segment : segments) {
      bytes += segment.filterBytes();
    }
    return bytes;
  }

  long liveKeys() {
    long keys = 0;
    for (Segment segment : segments) {
      keys += segment.liveKeys();
    }
    return keys;
  }
}
