package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.Segments;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Knows which threads are in a marked transaction. */
public final class TransactionMarks {
  private final Segments segments;
  private final WritePath<?> writes;

  /** Not a thread-local, because one thread may close the mark of another. */
  private final Map<Thread, Scope> scopes = new ConcurrentHashMap<>();

  /**
   * Whether there has ever been a mark; until then lookups skip the map. It need not be volatile,
   * since a thread cares only about its own marks, and sees its own store.
   */
  private boolean used;

  /**
   * The open marks of one thread. Nested marks count as one, since the inner may stand for a part
   * of the outer's transaction.
   */
  public final class Scope {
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

    public synchronized void leave() {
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

    public synchronized void commitFailed(Throwable failure) {
      boolean before = inDoubt;
      // The user's test may throw, and the commit is then in doubt.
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

  TransactionMarks(Segments segments, WritePath<?> writes) {
    this.segments = segments;
    this.writes = writes;
  }

  /**
   * Marks this thread, and returns the handle by which the mark is closed. That is made before the
   * mark counts, so that running out of memory cannot leave one that nobody can close.
   */
  public <H> H mark(Function<Scope, H> newHandle) {
    used = true;
    Scope outer = current();
    if (outer != null) {
      H nested = newHandle.apply(outer);
      if (outer.enter()) {
        return nested;
      }
    }
    Scope scope = new Scope();
    H first = newHandle.apply(scope);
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
