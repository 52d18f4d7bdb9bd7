package io.bloomgate.internal.prefix;

import io.bloomgate.PrefixShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the few shapes whose filters would have skipped most of a sample of empty scans. Each scan
 * votes for every shape that would have skipped it. Not thread-safe.
 *
 * <p>Often many shapes would do. Then one that ends just where the scanned prefix does is best, as
 * it skips every empty scan of that kind, whatever is stored later. After that comes the kind of
 * shape, in the order of {@link Kind}. Of two that end at a delimiter or a part, the shorter has
 * fewer prefixes to filter. Of two fixed lengths the longer wins, since a shorter one may end
 * within an id, and fill up as ids are added.
 */
final class ShapeVotes {
  /** How many scans make a sample. */
  static final int SCANS = 128;

  /** A shape needs the votes of an eighth of the scans, which no better shape has had. */
  private static final int MIN_VOTES = SCANS / 8;

  private static final int MAX_DELIMITERS = 64;

  private enum Kind {
    /** From the key codec, or from the backend's own prefix extractor. */
    SUGGESTED,
    DELIMITED,
    FIXED
  }

  /** A shape that would have skipped one scan, and the length of its prefix there. */
  private record Vote(PrefixShape shape, Kind kind, int length, boolean isExact) {}

  /** A shape, and the share of the sampled scans that it is chosen for. */
  record Winner(PrefixShape shape, double share) {}

  private static final Comparator<List<Vote>> BEST_FIRST =
      Comparator.<List<Vote>>comparingInt(
              votes -> -votes.stream().mapToInt(vote -> vote.isExact ? 9 : 8).sum())
          .thenComparing(votes -> votes.get(0).kind)
          .thenComparingInt(
              votes ->
                  votes.stream()
                      .mapToInt(vote -> vote.kind == Kind.FIXED ? -vote.length : vote.length)
                      .sum());

  /**
   * An empty scan.
   *
   * @param prefix what all keys in its range would start with
   * @param isWhole whether its range is all keys with that prefix
   * @param storedLength how many bytes of the prefix some stored key starts with
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Scan(byte[] prefix, boolean isWhole, int storedLength) {
    /** Returns whether an up-to-date filter of that shape would have skipped it. */
    boolean isSkippedBy(PrefixShape shape) {
      return shape.prefixLength(prefix, prefix.length) > storedLength;
    }
  }

  private ShapeVotes() {}

  /** Returns the winners, the best first. */
  static List<Winner> count(List<Scan> sample, Collection<PrefixShape> suggested) {
    List<Winner> winners = new ArrayList<>();
    List<Scan> left = new ArrayList<>(sample);
    while (true) {
      Map<PrefixShape, List<Vote>> byShape = new LinkedHashMap<>();
      for (Scan scan : left) {
        for (Vote vote : votesOf(scan, suggested)) {
          byShape.computeIfAbsent(vote.shape, unused -> new ArrayList<>()).add(vote);
        }
      }
      List<Vote> best =
          byShape.values().stream()
              .filter(votes -> votes.size() >= MIN_VOTES)
              .min(BEST_FIRST)
              .orElse(List.of());
      if (best.isEmpty()) {
        return winners;
      }
      PrefixShape shape = best.get(0).shape;
      winners.add(new Winner(shape, (double) best.size() / SCANS));
      left.removeIf(scan -> scan.isSkippedBy(shape));
    }
  }

  private static Collection<Vote> votesOf(Scan scan, Collection<PrefixShape> suggested) {
    Map<PrefixShape, Vote> votes = new LinkedHashMap<>();
    suggested.forEach(shape -> vote(votes, scan, shape, Kind.SUGGESTED));
    int[] seen = new int[256];
    for (int i = 0; i < scan.prefix.length; i++) {
      int last = scan.prefix[i] & 0xff;
      seen[last]++;
      if (i >= scan.storedLength) {
        if (mayDelimit(last) && seen[last] <= MAX_DELIMITERS) {
          vote(votes, scan, PrefixShape.through(last, seen[last]), Kind.DELIMITED);
        }
        vote(votes, scan, PrefixShape.length(i + 1), Kind.FIXED);
      }
    }
    return votes.values();
  }

  private static void vote(Map<PrefixShape, Vote> votes, Scan scan, PrefixShape shape, Kind kind) {
    int length = shape.prefixLength(scan.prefix, scan.prefix.length);
    if (length > scan.storedLength) {
      boolean isExact = scan.isWhole && length == scan.prefix.length;
      votes.putIfAbsent(shape, new Vote(shape, kind, length, isExact));
    }
  }

  /** Any byte but a letter or a digit of ASCII. */
  private static boolean mayDelimit(int value) {
    return value > 0x7f || !Character.isLetterOrDigit(value);
  }
}
