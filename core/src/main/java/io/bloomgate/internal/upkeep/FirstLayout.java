package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The segments of a gate before its first scan. */
final class FirstLayout {
  private FirstLayout() {}

  /** Cuts the key space into unscanned segments, by the backend's guess of where its keys are. */
  static SegmentTable draft(List<KeySource.Span> layout, RebuildPolicy policy) {
    List<KeySource.Span> spans = new ArrayList<>(layout);
    spans.sort(Comparator.comparing(KeySource.Span::from, Arrays::compareUnsigned));
    // Somewhat below the most that one scan takes, as the spans' counts are rough.
    long target = policy.firstSegmentKeys(0, false) / 8 * 7;
    List<Segment> segments = new ArrayList<>();
    byte[] from = Segment.FIRST_KEY;
    long keys = 0;
    byte[] previous = Segment.FIRST_KEY;
    for (KeySource.Span span : spans) {
      int shared = Arrays.mismatch(previous, span.from());
      if (keys > target / 4 && keys + span.keys() > target && shared >= 0) {
        // Short boundaries are the fastest to route, so take the shortest prefix of this span's
        // start that still comes after the start of the previous one.
        byte[] boundary = Arrays.copyOf(span.from(), shared + 1);
        segments.add(Segment.unscanned(from, boundary, keys));
        from = boundary;
        keys = 0;
      }
      keys += span.keys();
      previous = span.from();
    }
    segments.add(Segment.unscanned(from, null, keys));
    return new SegmentTable(segments);
  }
}
