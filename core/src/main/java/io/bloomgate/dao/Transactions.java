package io.bloomgate.dao;

import io.bloomgate.internal.Segments;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which threads are in a marked transaction. */
final class Transactions {
  private final Segments segments;
  private final Writes<?> writes;

  /** Not a thread-local, which the thread that closes a mark could not clear for another. */
  private final Map<Thread, Scope> scopes = new ConcurrentHashMap<>();

  /** Spares the map to a gate that has no marks. A thread only needs to see its own store. */
  private boolean used;

  /**
   * The open marks of one thread. Nested marks count as one, since the inner may stand for a part
   * of the outer's transaction.
   */
  final class Scope {
    final long version = segments.version();
    private final Thread thread = Thread.currentThread();

    /** Takes over each write that returns. */
    private final Write all = writes.newWrite();

    // Guarded by this.
    private int marks = 1;
    private boolean inDoubt;

    private synchronized boolean enter() {
      if (marks == 0) {
        return false;
      }
      marks++;
      return true;
    }

    synchronized void leave() {
      if (--marks > 0) {
        return;
      }
      scopes.remove(thread, this);
      if (inDoubt) {
        writes.endInDoubt(all);
      } else {
        all.end();
      }
    }

    synchronized void commitFailed(Throwable failure) {
      boolean before = inDoubt;
      // Set first, in case the test throws.
      inDoubt = true;
      inDoubt = before || !writes.provesEnd(failure);
    }

    /** Makes the write end with the transaction. Returns false if that has ended already. */
    synchronized boolean adopt(Write write) {
      if (marks > 0) {
        all.absorb(write);
      }
      return marks > 0;
    }
  }

  Transactions(Segments segments, Writes<?> writes) {
    this.segments = segments;
    this.writes = writes;
  }

  Transaction mark() {
    used = true;
    Scope outer = current();
    if (outer != null) {
      Transaction nested = new Transaction(outer);
      if (outer.enter()) {
        return nested;
      }
    }
    Scope scope = new Scope();
    Transaction first = new Transaction(scope);
    scopes.put(scope.thread, scope);
    return first;
  }

  @Nullable Scope current() {
    return used ? scopes.get(Thread.currentThread()) : null;
  }

  /** Returns the version of the newest filter that has every key which this thread can see. */
  long version() {
    Scope scope = current();
    return scope == null ? Segments.NOW : scope.version;
  }
}
