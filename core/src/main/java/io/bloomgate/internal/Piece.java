package io.bloomgate.internal;

import io.bloomgate.internal.Policy.Shape;
import io.bloomgate.internal.Segment.Origin;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the keys of one scan into one filter, and ends the scan where the segment should end.
 *
 * <p>Hashes are buffered, so that the filter is sized for a known count. If the buffer runs out,
 * the filter is sized by a guess instead, and the result may be provisional.
 */
final class Piece implements KeySource.Sink {
  private static final int CHECK_EVERY = 1024;

  /** Grants a filter for some keys; the old filters count as free if this one replaces them. */
  interface Memory {
    Shape reserve(long keys, boolean replacesAll);
  }

  private final KeyHasher hasher;
  private final Memory memory;
  private final BooleanSupplier mayContinue;
  private final long estimatedKeys;
  private final boolean splits;
  private final long latestCut;
  private final HashBuffer buffer = new HashBuffer();

  private long earliestCut;
  private long count;
  private byte[] previous = {};
  private byte @Nullable [] cut;
  private long keysBeforeCut;
  private boolean full;
  private boolean abandoned;

  private @Nullable Shape guess;
  private long guessedKeys;
  private @Nullable Bits bits;

  Piece(
      KeyHasher hasher,
      Policy policy,
      long estimatedKeys,
      boolean growing,
      Memory memory,
      BooleanSupplier mayContinue) {
    this.hasher = hasher;
    this.memory = memory;
    this.mayContinue = mayContinue;
    this.estimatedKeys = estimatedKeys;
    this.splits = policy.splits();
    long target = policy.pieceKeys(estimatedKeys, growing);
    this.earliestCut = target - target / 16;
    this.latestCut = target + target / 16;
  }

  @Override
  public boolean accept(byte[] key, int length) {
    if (count >= earliestCut - 1 && !full) {
      considerCut(key, length);
    }
    return acceptHash(hasher.hash(key, length));
  }

  /** Keeps the shortest separator near the target, as short boundaries are the fastest to route. */
  private void considerCut(byte[] key, int length) {
    if (count >= earliestCut) {
      int shared = Arrays.mismatch(previous, 0, previous.length, key, 0, length);
      if (shared < 0 || Arrays.compareUnsigned(previous, 0, previous.length, key, 0, length) > 0) {
        throw new IllegalStateException("The scan's keys are not in ascending order");
      }
      boolean early = 2 * count < earliestCut + latestCut;
      if (cut == null || shared + 1 < cut.length || (early && shared + 1 == cut.length)) {
        cut = Arrays.copyOf(key, shared + 1);
        keysBeforeCut = count;
      }
      full = count >= latestCut;
    }
    previous = Arrays.copyOf(key, length);
  }

  @Override
  public boolean acceptHash(long hash) {
    if (full || abandoned) {
      return false;
    }
    if (guess == null && !buffer.tryAdd(hash)) {
      guessedKeys = Math.min(latestCut, estimatedKeys > count ? estimatedKeys : 4 * count);
      // A filter that is granted the old one's memory must not end early and leave that one in use.
      if (estimatedKeys > count && estimatedKeys < earliestCut) {
        earliestCut = Long.MAX_VALUE;
      }
      guess = pour(guessedKeys, count, !splits || earliestCut == Long.MAX_VALUE);
    }
    if (bits != null) {
      bits.addExclusively(hash);
    }
    abandoned = ++count % CHECK_EVERY == 0 && !mayContinue.getAsBoolean();
    return !abandoned;
  }

  private Shape pour(long expectedKeys, long hashes, boolean replacesAll) {
    Shape shape = memory.reserve(expectedKeys, replacesAll);
    bits = shape.allocate();
    if (bits != null) {
      buffer.addTo(bits, hashes);
    }
    buffer.clear();
    return shape;
  }

  boolean isAbandoned() {
    return abandoned;
  }

  /** Returns the segment for a scan of {@code [from, to)} that has ended without an error. */
  Segment finish(byte[] from, byte @Nullable [] to) {
    long keys = full ? keysBeforeCut : count;
    Shape shape = guess == null ? pour(keys, keys, !full) : guess;
    // A cut falls a little short of the guess by design, and another scan would do the same.
    boolean misfit = guess != null && !full && Math.abs(guessedKeys - keys) > keys / 50;
    Origin origin = misfit && bits != null ? Origin.PROVISIONAL : shape.origin();
    return new Segment(from, full ? cut : to, bits, origin, keys, Math.max(keys, shape.capacity()));
  }

  void release() {
    buffer.clear();
  }
}
