package io.bloomgate.internal;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Segments that cover the key space, in order. Boundaries and filters change only as a whole. */
final class Table {
  private final Segment[] segments;
  private final @Nullable Router router;

  Table(List<Segment> segments) {
    this.segments = segments.toArray(Segment[]::new);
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
