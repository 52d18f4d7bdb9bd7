package io.bloomgate.internal.segment;

import io.bloomgate.internal.bloom.BlockedBloom;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Segments that cover the key space, in order. Boundaries and filters change only as a whole. */
public final class SegmentTable {
  private final Segment[] segments;
  private final @Nullable Router router;

  /**
   * Each segment's {@link BlockedBloom#lines}, so that a lookup need not go through the segment.
   * Null where they alone cannot answer.
   */
  private final long[][] lines;

  /** The lines that an add goes to. */
  private final long[][] newestLines;

  /** The highest {@link Segment#firstVersion}, so that most snapshots need not ask a segment. */
  private final long newestVersion;

  @SuppressWarnings("UnusedVariable") // See prefetch.
  private int coincidences;

  public SegmentTable(List<Segment> segments) {
    this.segments = segments.toArray(Segment[]::new);
    this.newestLines =
        segments.stream().map(s -> s.bits == null ? null : s.bits.lines()).toArray(long[][]::new);
    this.lines = newestLines.clone();
    for (int i = 0; i < lines.length; i++) {
      lines[i] = this.segments[i].extensions() == 0 ? lines[i] : null;
    }
    this.newestVersion = segments.stream().mapToLong(s -> s.firstVersion).max().orElseThrow();
    byte[][] boundaries = segments.stream().skip(1).map(s -> s.from).toArray(byte[][]::new);
    this.router = boundaries.length == 0 ? null : new Router(boundaries);
  }

  /** Returns a table that knows nothing, and so passes everything through. */
  public static SegmentTable unscanned() {
    return new SegmentTable(List.of(Segment.unscanned(Segment.FIRST_KEY, null, 0)));
  }

  /** Returns a table in which another segment has the range of that one. */
  public SegmentTable replacing(Segment old, Segment next) {
    return new SegmentTable(segments().stream().map(s -> s == old ? next : s).toList());
  }

  Segment route(byte[] key) {
    return segments[indexOf(key)];
  }

  /**
   * Returns whether the segment's filter is newer than a snapshot that was taken at that version.
   */
  public boolean isNewerThan(int index, long version) {
    return newestVersion > version && segments[index].firstVersion > version;
  }

  public Segment segment(int index) {
    return segments[index];
  }

  public boolean mightContain(int index, long hash) {
    long[] words = lines[index];
    if (words != null) {
      return BlockedBloom.mightContain(words, hash);
    }
    return segments[index].mightContain(hash);
  }

  /** Starts to load what a query or add of the hash will need, and does not wait for it. */
  public void prefetch(int index, long hash) {
    long[] words = newestLines[index];
    // Java has no prefetch instruction, and the JIT drops a load whose result is not used. So the
    // word is compared with something that it all but never equals.
    if (words != null && BlockedBloom.touch(words, hash) == hash) {
      coincidences++;
    }
  }

  public int indexOf(byte[] key) {
    return router == null ? 0 : router.route(key);
  }

  /** Returns a view, which the caller must not change. */
  public List<Segment> segments() {
    return Arrays.asList(segments);
  }

  /** Returns the segments that hold {@code from}, {@code to} or a key between them. */
  List<Segment> overlapping(byte[] from, byte[] to) {
    return segments().subList(indexOf(from), indexOf(to) + 1);
  }

  public boolean hasUnscannedSegment() {
    return segments().stream().anyMatch(Segment::isUnscanned);
  }

  public long filterBytes() {
    long bytes = 0;
    for (Segment segment : segments) {
      bytes += segment.filterBytes();
    }
    return bytes;
  }

  public long liveKeys() {
    long keys = 0;
    for (Segment segment : segments) {
      keys += segment.liveKeys();
    }
    return keys;
  }
}
