package io.bloomgate.dao;

import io.bloomgate.internal.Segments;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows which threads are in a marked transaction. */
final class Transactions {
  private final Segments segments;
  private final Supplier<Write> newWrite;

  @SuppressWarnings("ThreadLocalUsage") // Each gate has transactions of its own.
  private final ThreadLocal<Scope> scopes = new ThreadLocal<>();

  /** Spares the thread-local to a gate that has none. A thread only needs to see its own store. */
  private boolean used;

  /**
   * The open marks of one thread. Nested marks count as one, since the inner may stand for a part
   * of the outer's transaction.
   */
  static final class Scope {
    final long version;

    /** Takes over each write that returns. Dropped at the end, as a thread-local lingers. */
    private volatile @Nullable Write writes;

    private int marks = 1;

    private Scope(long version, Write writes) {
      this.version = version;
      this.writes = writes;
    }

    private synchronized boolean enter() {
      marks++;
      return writes != null;
    }

    private synchronized void leave() {
      Write all = writes;
      if (--marks == 0 && all != null) {
        writes = null;
        all.end(true);
      }
    }

    /** Makes the write end with the transaction. Returns false if that has ended already. */
    synchronized boolean adopt(Write write) {
      Write all = writes;
      if (all != null) {
        all.absorb(write);
      }
      return all != null;
    }
  }

  Transactions(Segments segments, Supplier<Write> newWrite) {
    this.segments = segments;
    this.newWrite = newWrite;
  }

  Transaction mark() {
    used = true;
    Scope scope = current();
    if (scope == null || !scope.enter()) {
      scope = new Scope(segments.version(), newWrite.get());
      scopes.set(scope);
    }
    return new Transaction(scope::leave);
  }

  @Nullable Scope current() {
    Scope scope = used ? scopes.get() : null;
    return scope != null && scope.writes != null ? scope : null;
  }

  /** Returns the version of the newest filter that has every key which this thread can see. */
  long version() {
    Scope scope = current();
    return scope == null ? Segments.NOW : scope.version;
  }
}
