package io.bloomgate.store.internal.expiry;

import io.bloomgate.store.internal.rocks.Buffers;
import io.bloomgate.store.internal.rocks.ByteCursor;
import io.bloomgate.store.internal.rocks.RocksCursor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live entries of several generations, in order. Of equal keys the newest generation's decides,
 * even if it has expired. There are only a few generations, so each move compares them all.
 */
public final class MergedCursor implements ByteCursor {
  private static final int NONE = -1;

  private final List<RocksCursor> newestFirst;
  private final long now;
  private final ByteBuffer deadline = ByteBuffer.allocate(StoredValues.DEADLINE_BYTES);

  /** The key that each cursor is on, or null at its end. */
  private final byte[] @Nullable [] keys;

  /** Whether each cursor must move before its key counts. */
  private final boolean[] due;

  private @Nullable Runnable ifEmpty;
  private boolean ascending = true;
  private int current = NONE;

  /**
   * Takes over the cursors, and leaves out what has expired at {@code now}. Runs {@code ifEmpty} if
   * the first move finds nothing.
   */
  public MergedCursor(List<RocksCursor> newestFirst, long now, Runnable ifEmpty) {
    this.ifEmpty = ifEmpty;
    this.newestFirst = newestFirst;
    this.now = now;
    this.keys = new byte[newestFirst.size()][];
    this.due = new boolean[keys.length];
    Arrays.fill(due, true);
  }

  @Override
  public void setAscending(boolean ascending) {
    this.ascending = ascending;
    newestFirst.forEach(cursor -> cursor.setAscending(ascending));
  }

  @Override
  public void seek(byte[] key) {
    current = NONE;
    Arrays.fill(due, true);
    newestFirst.forEach(cursor -> cursor.seek(key));
  }

  @Override
  public boolean next() {
    current = NONE;
    for (int next = nextKey(); next != NONE; next = nextKey()) {
      int length = newestFirst.get(next).value(deadline);
      if (StoredValues.deadline(deadline.array(), length) > now) {
        current = next;
        break;
      }
    }
    if (current == NONE && ifEmpty != null) {
      ifEmpty.run();
    }
    ifEmpty = null;
    return current != NONE;
  }

  /** Moves to the next key of any generation, and returns the newest that has it. */
  private int nextKey() {
    int best = NONE;
    for (int i = 0; i < keys.length; i++) {
      if (due[i]) {
        // A cursor that throws stays due, and so throws again.
        RocksCursor cursor = newestFirst.get(i);
        keys[i] = cursor.next() ? cursor.key() : null;
        due[i] = false;
      }
      if (keys[i] != null && (best == NONE || comesBefore(keys[i], keys[best]))) {
        best = i;
      }
    }
    for (int i = best; best != NONE && i < keys.length; i++) {
      due[i] = Arrays.equals(keys[i], keys[best]);
    }
    return best;
  }

  private boolean comesBefore(byte @Nullable [] key, byte @Nullable [] other) {
    int order = Arrays.compareUnsigned(key, other);
    return ascending ? order < 0 : order > 0;
  }

  private RocksCursor current() {
    if (current == NONE) {
      throw RocksCursor.onNoEntry();
    }
    return newestFirst.get(current);
  }

  @Override
  public byte[] key() {
    return current().key();
  }

  @Override
  public int key(ByteBuffer into) {
    return current().key(into);
  }

  @Override
  public byte[] value() {
    return StoredValues.value(current().value());
  }

  @Override
  public int value(ByteBuffer into) {
    byte[] value = value();
    return Buffers.copy(value, value.length, into);
  }

  @Override
  public void release() {
    newestFirst.forEach(RocksCursor::release);
  }
}
