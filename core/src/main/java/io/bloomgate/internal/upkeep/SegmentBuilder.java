package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.HashBuffer;
import io.bloomgate.internal.bloom.KeyHasher;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.Segment.Origin;
import io.bloomgate.internal.upkeep.RebuildPolicy.Shape;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the keys of one scan into one segment, and ends the scan where that segment should end.
 *
 * <p><b>Its size.</b> The hashes are buffered until the scan ends, so that the filter is sized for
 * a known count. If the buffer runs out, the filter is sized by a guess, and the remaining keys go
 * straight into it. If that guess turns out to be wrong, the segment is provisional: it filters,
 * but is rebuilt soon.
 *
 * <p><b>Its end.</b> If the range has too many keys for one segment, it is cut somewhere between
 * {@code earliestCut} and {@code latestCut} keys, at the place that gives the shortest boundary.
 * Short boundaries are the fastest to route. The best place is known only after the scan has passed
 * it, so a few keys beyond the cut are read in vain.
 */
final class SegmentBuilder implements KeySource.Sink {
  private static final int CHECK_EVERY = 1024;

  /**
   * Grants a filter for some keys. If it replaces all the old filters of the range, their memory
   * counts as free.
   */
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
  private boolean reachedEnd;
  private boolean abandoned;

  private @Nullable Shape guessedShape;
  private long guessedKeys;
  private @Nullable BlockedBloom bits;

  SegmentBuilder(
      KeyHasher hasher,
      RebuildPolicy policy,
      long estimatedKeys,
      boolean growing,
      Memory memory,
      BooleanSupplier mayContinue) {
    this.hasher = hasher;
    this.memory = memory;
    this.mayContinue = mayContinue;
    this.estimatedKeys = estimatedKeys;
    this.splits = policy.splits();
    long target = policy.firstSegmentKeys(estimatedKeys, growing);
    this.earliestCut = target - target / 16;
    this.latestCut = target + target / 16;
  }

  @Override
  public boolean accept(byte[] key, int length) {
    if (count >= earliestCut - 1 && !reachedEnd) {
      considerCut(key, length);
    }
    return acceptHash(hasher.hash(key, length));
  }

  /** Remembers the gap before this key as the place to cut, if it is the best so far. */
  private void considerCut(byte[] key, int length) {
    if (count >= earliestCut) {
      int shared = Arrays.mismatch(previous, 0, previous.length, key, 0, length);
      if (shared < 0 || Arrays.compareUnsigned(previous, 0, previous.length, key, 0, length) > 0) {
        throw new IllegalStateException("The scan's keys are not in ascending order");
      }
      // Of equally short boundaries, the last one before the middle of the stretch wins.
      boolean early = 2 * count < earliestCut + latestCut;
      if (cut == null || shared + 1 < cut.length || (early && shared + 1 == cut.length)) {
        cut = Arrays.copyOf(key, shared + 1);
        keysBeforeCut = count;
      }
      reachedEnd = count >= latestCut;
    }
    previous = Arrays.copyOf(key, length);
  }

  @Override
  public boolean acceptHash(long hash) {
    if (reachedEnd || abandoned) {
      return false;
    }
    if (guessedShape == null && !buffer.tryAdd(hash)) {
      guessedKeys = Math.min(latestCut, estimatedKeys > count ? estimatedKeys : 4 * count);
      // If the whole range should fit, never cut it. The new filter can then be given the old one's
      // memory, which a cut would leave in use for the rest of the range.
      if (estimatedKeys > count && estimatedKeys < earliestCut) {
        earliestCut = Long.MAX_VALUE;
      }
      guessedShape = allocateAndFill(guessedKeys, count, !splits || earliestCut == Long.MAX_VALUE);
    }
    if (bits != null) {
      bits.addExclusively(hash);
    }
    abandoned = ++count % CHECK_EVERY == 0 && !mayContinue.getAsBoolean();
    return !abandoned;
  }

  private Shape allocateAndFill(long expectedKeys, long hashes, boolean replacesAll) {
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
    long keys = reachedEnd ? keysBeforeCut : count;
    Shape shape = guessedShape == null ? allocateAndFill(keys, keys, !reachedEnd) : guessedShape;
    // A segment that was cut has a few keys less than the guess, but another scan would do no
    // better.
    boolean guessWasOff =
        guessedShape != null && !reachedEnd && Math.abs(guessedKeys - keys) > keys / 50;
    Origin origin = guessWasOff && bits != null ? Origin.PROVISIONAL : shape.origin();
    return new Segment(
        from, reachedEnd ? cut : to, bits, origin, keys, Math.max(keys, shape.capacity()));
  }

  void release() {
    buffer.clear();
  }
}
