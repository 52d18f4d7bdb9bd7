package io.bloomgate.store.internal.rocks;

import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * A scan that a user holds, in bytes. It is for one thread, but the database may release it from
 * another. Its monitor keeps it, and so the database, from closing during a call.
 */
public final class RocksCursor implements RocksHandle.Dependent {
  private final RocksHandle rocks;
  private final RangeIterator range;
  private boolean onEntry;
  private boolean wantsValues;
  private byte @Nullable [] fetched;
  private volatile boolean closed;

  RocksCursor(RocksHandle rocks, RangeIterator range) {
    this.rocks = rocks;
    this.range = range;
  }

  public synchronized boolean next() {
    checkOpen();
    onEntry = false;
    try {
      onEntry = range.next();
      fetched = onEntry && wantsValues ? range.value() : null;
      wantsValues = false;
    } catch (RocksDBException e) {
      throw rocks.failure("scan", e);
    }
    return onEntry;
  }

  /** Needs no monitor, as the key is already on the heap. */
  public byte[] key() {
    checkOnEntry();
    return range.key();
  }

  /** A caller that wanted the last value gets the next one fetched along with its key. */
  public byte[] value() {
    checkOnEntry();
    byte[] value = fetched;
    fetched = null;
    wantsValues = true;
    return value != null ? value : fetchValue();
  }

  private synchronized byte[] fetchValue() {
    checkOnEntry();
    return range.value();
  }

  private void checkOnEntry() {
    checkOpen();
    if (!onEntry) {
      throw new IllegalStateException("The cursor is on no entry: next() must return true first");
    }
  }

  private void checkOpen() {
    if (closed) {
      rocks.checkOpen();
      throw new IllegalStateException("The cursor is closed");
    }
  }

  @Override
  public synchronized void release() {
    if (!closed) {
      closed = true;
      range.close();
      rocks.forget(this);
    }
  }
}
