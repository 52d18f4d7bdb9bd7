package io.bloomgate.store.internal.rocks;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * A scan that a user holds, in bytes. It is for one thread, but the database may release it from
 * another. Its monitor keeps it, and so the database, from closing during a call.
 */
public final class RocksCursor implements ByteCursor, RocksHandle.Dependent {
  /** Learns whether a scan's range has any entry. */
  public interface Listener {
    /**
     * Called at most once, after a first move that did not fail.
     *
     * @param sought whether it followed a seek, and so may have left out a part of the range
     * @param nanos how long that move took if it found nothing, and otherwise 0
     */
    void firstMove(boolean found, boolean sought, long nanos);
  }

  private final RocksHandle rocks;
  private final RangeIterator range;
  private @Nullable Listener listener;
  private boolean sought;
  private boolean onEntry;

  /** A caller that wanted the last value gets the next one fetched along with its key. */
  private boolean wantsValues;

  private boolean hasValue;
  private volatile boolean closed;

  /** The JVM's own hash of a new object takes a call into native code. */
  private final int hash = ThreadLocalRandom.current().nextInt();

  RocksCursor(RocksHandle rocks, RangeIterator range, @Nullable Listener listener) {
    this.rocks = rocks;
    this.range = range;
    this.listener = listener;
  }

  @Override
  public void setAscending(boolean ascending) {
    range.setAscending(ascending);
  }

  @Override
  public void seek(byte[] key) {
    sought = true;
    onEntry = false;
    range.seek(key);
  }

  @Override
  public boolean next() {
    Listener waiting = listener;
    if (waiting == null) {
      return move();
    }
    listener = null;
    long start = System.nanoTime();
    boolean found = move();
    waiting.firstMove(found, sought, found ? 0 : System.nanoTime() - start);
    return found;
  }

  private synchronized boolean move() {
    checkOpen();
    onEntry = false;
    try {
      onEntry = range.next();
      hasValue = onEntry && wantsValues && range.bufferValue();
      wantsValues = false;
    } catch (RocksDBException e) {
      throw rocks.failure("scan", e);
    }
    return onEntry;
  }

  /** Needs no monitor, as the key is already on the heap. */
  @Override
  public byte[] key() {
    checkOnEntry();
    return range.key();
  }

  @Override
  public int key(ByteBuffer into) {
    checkOnEntry();
    return Buffers.copy(range.keyBuffer(), range.keyLength(), into);
  }

  @Override
  public byte[] value() {
    checkOnEntry();
    wantsValues = true;
    return hasValue ? range.bufferedValue() : fetchValue();
  }

  @Override
  public int value(ByteBuffer into) {
    checkOnEntry();
    wantsValues = true;
    return hasValue ? range.bufferedValue(into) : fetchValue(into);
  }

  private synchronized int fetchValue(ByteBuffer into) {
    checkOnEntry();
    return range.value(into);
  }

  private synchronized byte[] fetchValue() {
    checkOnEntry();
    return range.value();
  }

  private void checkOnEntry() {
    checkOpen();
    if (!onEntry) {
      throw onNoEntry();
    }
  }

  private void checkOpen() {
    if (closed) {
      rocks.checkOpen();
      throw usedAfterClose();
    }
  }

  public static IllegalStateException onNoEntry() {
    return new IllegalStateException("The cursor is on no entry: next() must return true first");
  }

  public static IllegalStateException usedAfterClose() {
    return new IllegalStateException("The cursor is closed");
  }

  @Override
  public synchronized void release() {
    if (!closed) {
      closed = true;
      range.close();
      rocks.forget(this);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
