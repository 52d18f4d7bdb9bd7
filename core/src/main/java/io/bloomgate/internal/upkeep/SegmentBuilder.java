package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.HashBuffer;
import io.bloomgate.internal.bloom.KeyHasher;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.Segment.Origin;
import io.bloomgate.internal.upkeep.RebuildPolicy.Shape;
import java.util.Arrays;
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
final class SegmentBuilder {
  /**
   * Grants a filter. If it replaces all the old filters of the range, their memory counts as free.
   */
  interface Memory {
    Shape reserve(long keys, boolean replacesAll);
  }

  /** The last key that is noted is this close to the end of the scan. */
  private static final int NOTE_EVERY = 32;

  private final KeyHasher hasher;
  private final Memory memory;

  private final long estimatedKeys;
  private final boolean splits;
  private final long latestCut;
  private final HashBuffer buffer;

  private long earliestCut;
  private long count;
  private byte[] previous = {};
  private byte @Nullable [] cut;
  private long keysBeforeCut;
  private boolean reachedEnd;
  private byte[] noted = {};
  private int notedLength;

  /** Whether writers add to the filter while the scan does. */
  private boolean shared;

  private long alreadySet;

  private @Nullable Shape guessedShape;
  private long guessedKeys;
  private @Nullable BlockedBloom bits;

  SegmentBuilder(
      KeyHasher hasher,
      RebuildPolicy policy,
      long estimatedKeys,
      boolean growing,
      Memory memory,
      MemoryPool pool) {
    this.buffer = new HashBuffer(pool);
    this.hasher = hasher;
    this.memory = memory;

    this.estimatedKeys = estimatedKeys;
    this.splits = policy.splits();
    long target = policy.firstSegmentKeys(estimatedKeys, growing);
    this.earliestCut = target - target / 16;
    this.latestCut = target + target / 16;
  }

  /**
   * Makes the filter before the scan, for writers to add to as well. Null if there is to be none.
   */
  @Nullable BlockedBloom shareFilter() {
    shared = true;
    allocateByGuess();
    return bits;
  }

  /** Returns about how many scanned keys those writers had added already. */
  long alreadySet() {
    return alreadySet;
  }

  long count() {
    return count;
  }

  /** Takes the first {@code length} bytes as a key. Returns false once the segment has ended. */
  boolean add(byte[] key, int length) {
    if (count % NOTE_EVERY == 0) {
      noted = length <= noted.length ? noted : new byte[length];
      System.arraycopy(key, 0, noted, 0, length);
      notedLength = length;
    }
    if (count >= earliestCut - 1 && !reachedEnd) {
      considerCut(key, length);
    }
    return addHash(hasher.hash(key, length));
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

  boolean addHash(long hash) {
    if (reachedEnd) {
      return false;
    }
    if (guessedShape == null && !buffer.tryAdd(hash)) {
      allocateByGuess();
    }
    if (bits != null && !(shared ? bits.addAtomically(hash) : bits.addExclusively(hash))) {
      alreadySet++;
    }
    count++;
    return true;
  }

  private void allocateByGuess() {
    // A count that is a little above the estimate is a better guess than a multiple of it.
    long guess = estimatedKeys > count - count / 16 ? Math.max(estimatedKeys, count) : 4 * count;
    guessedKeys = Math.min(latestCut, guess);
    // If the whole range should fit, never cut it. The new filter can then be given the old one's
    // memory, which a cut would leave in use for the rest of the range.
    if (estimatedKeys > count && estimatedKeys < earliestCut) {
      earliestCut = Long.MAX_VALUE;
    }
    guessedShape = allocateAndFill(guessedKeys, count, !splits || earliestCut == Long.MAX_VALUE);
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

  /**
   * Returns the segment for a scan of {@code [from, to)} that has ended without an error.
   *
   * @param addsMeanwhile the keys that were added during the scan. The next scan starts early
   *     enough for twice as many.
   */
  Segment finish(byte[] from, byte @Nullable [] to, long addsMeanwhile) {
    long keys = reachedEnd ? keysBeforeCut : count;
    Shape shape = guessedShape == null ? allocateAndFill(keys, keys, !reachedEnd) : guessedShape;
    boolean guessWasOff =
        guessedShape != null
            && (keys > guessedKeys + (shape.capacity() - guessedKeys) * 3 / 4
                || guessedKeys > keys + Math.max(64, keys / 4));
    Origin origin = guessWasOff && bits != null ? Origin.PROVISIONAL : shape.origin();
    long room = Math.max(0, shape.capacity() - keys);
    long capacity = keys + room - Math.min(room / 3, 2 * addsMeanwhile);
    Segment built = new Segment(from, reachedEnd ? cut : to, bits, origin, keys, capacity);
    built.order().startAbove(Arrays.copyOf(noted, notedLength));
    return built;
  }

  void release() {
    buffer.clear();
  }
}
