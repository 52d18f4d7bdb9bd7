package io.bloomgate.dao;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a gate of a framework's transactions, so that the application need not {@linkplain
 * Gate#transaction mark} them. The module {@code bloomgate-spring-tx} has one for Spring.
 */
@FunctionalInterface
public interface TransactionSource {
  /**
   * Called once for each gate. The gate asks the result at each lookup, write and wait, on the
   * caller's thread, for the transaction that the call is a part of. Null means that there is none.
   */
  Supplier<@Nullable Handle> watch(Tracker gate);

  /** One gate's account of transactions. Thread-safe. */
  interface Tracker {
    /** The moment for a transaction of unknown age, whose lookups all pass through. */
    long LONG_AGO = -1;

    /** Returns the present moment, in a measure that only this gate understands. */
    long now();

    /** Begins to follow a transaction whose first statement ran after that moment, if at all. */
    Handle follow(long notBefore);

    /** Returns the handle for any transaction of which neither the age nor the end can be told. */
    Handle unfollowed();
  }

  /** A transaction. Its writes last until it ends, and its lookups bypass the cache. */
  interface Handle {
    /** Call it once, from any thread, and do not give the handle to the gate afterwards. */
    void end(Outcome outcome);
  }

  /** What is known of a transaction when the source last hears of it. */
  enum Outcome {
    /** The backend has committed it or rolled it back. */
    ENDED,
    /** Its commit or rollback has failed, and it may yet land, as a failed write may. */
    IN_DOUBT,
    /** It may go on for any length of time. */
    STILL_OPEN
  }
}
