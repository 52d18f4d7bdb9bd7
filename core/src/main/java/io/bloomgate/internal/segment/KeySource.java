package io.bloomgate.internal.segment;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that upkeep needs of a backend. The documentation of this package gives the contract. */
public interface KeySource {
  /**
   * Gives the sink the keys in {@code [from, to)}, until the sink says stop: all that the backend
   * held when this call began and still holds, and those of any open write that the rebuild has not
   * waited for. Must throw if it may have missed one.
   *
   * <p>Keys come in ascending unsigned order, and a long scan is made of several calls, each of
   * which goes on where the last was stopped. A backend whose segments never split is only asked
   * for everything, and may use any order.
   *
   * @param to null for no upper bound
   */
  void scan(byte[] from, byte @Nullable [] to, Sink sink) throws Exception;

  /**
   * Guesses, without a scan, how the keys are spread. That lets the ranges being read be built
   * first, and the memory budget be shared out before their keys are counted.
   */
  default List<Span> layout() throws Exception {
    return List.of();
  }

  /**
   * Guesses what share of the keys in {@code [outerFrom, outerTo)} lay in {@code [from, to)}, a
   * part of it that has just been deleted.
   */
  default double share(byte[] from, byte[] to, byte[] outerFrom, byte @Nullable [] outerTo)
      throws Exception {
    return 1;
  }

  /** About {@code keys} keys, from {@code from} on. Spans may overlap and come in any order. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Span(byte[] from, long keys) {}

  /** Takes the keys of one scan, from one thread at a time, until the scan returns. */
  interface Sink {
    /** Takes the first {@code length} bytes as a key, and keeps none. Returns false for stop. */
    boolean accept(byte[] key, int length);

    /**
     * Counts a key that belongs in no filter, so that a long run of those can be stopped too.
     * Returns false for stop. Only in an ordered scan.
     */
    default boolean pass(byte[] key, int length) {
      return true;
    }

    /**
     * Takes a key by the hash that the gate gives it. Only where segments never split, or where the
     * one segment keeps its boundaries. In an ordered scan, {@link #pass} then says how far it has
     * come.
     */
    boolean acceptHash(long hash);

    /** Counts a key of that many bytes as read. Only {@link #accept} does that by itself. */
    void countKey(int length);

    /** Counts bytes that were read besides the keys, such as values and deleted entries. */
    void countBytes(long bytes);

    /** Says that the scan has only waited so far, which has cost the backend nothing. */
    default void restartClock() {}
  }
}
