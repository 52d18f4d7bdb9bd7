package io.bloomgate.dao;

import io.bloomgate.dao.internal.gate.KeyEncoder;
import io.bloomgate.dao.internal.gate.Write;

/**
 * The writes of one transaction, for code that watches a connection rather than wrapping its calls.
 * Tell it of each key before the statement runs, and close it once the transaction has ended.
 *
 * <p>Thread-safe, and bound to no thread. So unlike a {@link Transaction}, it does not affect which
 * filter a lookup uses.
 */
public final class OpenWrite<K> implements AutoCloseable {
  private final KeyEncoder<K> encoder;
  private final Write all;

  // Guarded by this.
  private boolean expecting;
  private boolean lostKey;
  private boolean ended;

  OpenWrite(Write all, KeyEncoder<K> encoder) {
    this.encoder = encoder;
    this.all = all;
  }

  /**
   * Adds a key. Those that do not fit in memory count as unknown keys.
   *
   * @throws IllegalArgumentException if the codec refuses the key
   */
  public synchronized void add(K key) {
    requireOpen();
    boolean before = lostKey;
    // Stays set after an Error, as the backend may have the key already.
    lostKey = true;
    try {
      encoder.encodeWritten(key, all::addIfRoom);
    } catch (RuntimeException refused) {
      lostKey = before;
      throw refused;
    }
    lostKey = before;
  }

  /** Passes lookups through until {@link #keysAdded}, for keys that the backend will choose. */
  public synchronized void expectKeys() {
    requireOpen();
    if (!expecting) {
      all.expectKeys();
      expecting = true;
    }
  }

  /** Says that every expected key has been added. Without this, they count as unknown keys. */
  public synchronized void keysAdded() {
    if (lostKey && expecting && !ended) {
      all.addUnknownKeys();
    }
    expecting = false;
    all.keysAdded();
  }

  /**
   * Passes lookups through until this write is closed, and a scan or the feed has found its keys.
   */
  public synchronized void addUnknownKeys() {
    requireOpen();
    all.addUnknownKeys();
  }

  /** Says that the transaction is known to have changed nothing. A later close does nothing. */
  public synchronized void abandon() {
    if (!ended) {
      ended = true;
      all.release();
    }
  }

  /** Says that the transaction has ended, and may have committed. Closing twice is harmless. */
  @Override
  public synchronized void close() {
    if (!ended) {
      ended = true;
      if (expecting) {
        all.addUnknownKeys();
      }
      all.end();
    }
  }

  private synchronized void requireOpen() {
    if (ended) {
      throw new IllegalStateException("The write has ended; begin another");
    }
  }
}
