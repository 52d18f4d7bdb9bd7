package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.TransactionSource;
import io.bloomgate.dao.TransactionSource.Handle;
import io.bloomgate.dao.TransactionSource.Outcome;
import io.bloomgate.internal.Segments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows which threads are in a transaction, from their marks or from a transaction source. */
public final class TransactionMarks implements TransactionSource.Tracker {
  private final Segments segments;
  private final WritePath<?> writes;
  private final boolean autoCommit;
  private final Scope unfollowed;
  private final @Nullable Supplier<@Nullable Handle> source;

  /** Not a thread-local, because one thread may close the mark of another. */
  private final Map<Thread, Scope> scopes = new ConcurrentHashMap<>();

  /**
   * Whether there is a source or has ever been a mark; until then lookups ask neither. It need not
   * be volatile, since a thread cares only about its own marks, and sees its own store.
   */
  private boolean used;

  /**
   * One transaction of the source, or the open marks of one thread. Nested marks count as one,
   * since the inner may stand for a part of the outer's transaction.
   */
  public final class Scope implements Handle {
    private final long version;
    private final Thread thread = Thread.currentThread();

    /** Takes over each write that returns. */
    private final Write all = writes.newWrite();

    // Guarded by this.
    private int marks;
    private Outcome outcome = Outcome.ENDED;

    /** The marks that stay open until this transaction of the source has ended. */
    private final List<Scope> held = new ArrayList<>(0);

    private Scope(long version, int marks) {
      this.version = version;
      this.marks = marks;
    }

    private synchronized boolean enter() {
      if (marks == 0) {
        return false;
      }
      marks++;
      return true;
    }

    public void leave() {
      end(Outcome.ENDED);
    }

    @Override
    public synchronized void end(Outcome known) {
      if (marks == 0) {
        return;
      }
      note(known);
      if (--marks > 0) {
        return;
      }
      scopes.remove(thread, this);
      writes.endTransaction(all, outcome);
      for (int i = 0; i < held.size(); i++) {
        held.get(i).end(outcome);
      }
    }

    /** Keeps whichever outcome lets a write land the longest. */
    private synchronized void note(Outcome known) {
      if (known == Outcome.STILL_OPEN || outcome == Outcome.ENDED) {
        outcome = known;
      }
    }

    public synchronized void commitFailed(Throwable failure) {
      Outcome before = outcome;
      // The user's test may throw, and the commit is then in doubt.
      note(Outcome.IN_DOUBT);
      if (writes.provesEnd(failure)) {
        outcome = before;
      }
    }

    /** Makes the write end with the transaction. Returns false if that is over, or unfollowed. */
    synchronized boolean adopt(Write write) {
      if (marks > 0) {
        all.absorb(write);
      }
      return marks > 0;
    }

    private synchronized void hold(Scope mark) {
      if (marks > 0 && !held.contains(mark) && mark.enter()) {
        held.add(mark);
      }
    }
  }

  TransactionMarks(Segments segments, WritePath<?> writes, GateSettings<?> settings) {
    this.segments = segments;
    this.writes = writes;
    this.autoCommit = settings.autoCommit();
    this.unfollowed = new Scope(versionFor(LONG_AGO), 0);
    TransactionSource transactions = settings.transactions();
    this.source = transactions == null ? null : transactions.watch(this);
    this.used = source != null;
  }

  @Override
  public long now() {
    return segments.version();
  }

  @Override
  public Handle follow(long notBefore) {
    return new Scope(versionFor(notBefore), 1);
  }

  @Override
  public Scope unfollowed() {
    return unfollowed;
  }

  /** Without auto-commit, the gate's filters suit transactions of any age. */
  private long versionFor(long notBefore) {
    return autoCommit ? notBefore : Segments.NOW;
  }

  /**
   * Marks this thread, and returns the handle by which the mark is closed. That is made before the
   * mark counts, so that running out of memory cannot leave one that nobody can close.
   */
  public <H> H mark(Function<Scope, H> newHandle) {
    used = true;
    Scope outer = marked();
    if (outer != null) {
      H nested = newHandle.apply(outer);
      if (outer.enter()) {
        return nested;
      }
    }
    Scope scope = new Scope(now(), 1);
    H first = newHandle.apply(scope);
    scopes.put(scope.thread, scope);
    return first;
  }

  /** Lets the source report the ends that it learns of only when it is asked. */
  public void catchUp() {
    reported();
  }

  private @Nullable Scope marked() {
    return scopes.get(Thread.currentThread());
  }

  private @Nullable Scope reported() {
    return source == null ? null : (Scope) source.get();
  }

  /**
   * Returns the transaction of a call on this thread. If there is a mark as well as a transaction
   * of the source, the call may be a part of either, so the mark is made to last for both.
   */
  @Nullable Scope current() {
    if (!used) {
      return null;
    }
    Scope mark = marked();
    Scope reported = reported();
    if (mark != null && reported != null) {
      reported.hold(mark);
    }
    return mark != null ? mark : reported;
  }

  /** Returns the version of the newest filter that has every key which this thread can see. */
  long version() {
    return used ? Math.min(versionOf(marked()), versionOf(reported())) : Segments.NOW;
  }

  private static long versionOf(@Nullable Scope scope) {
    return scope == null ? Segments.NOW : scope.version;
  }
}
