package io.bloomgate.bench.data;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.SplittableRandom;

/**
 * An endless stream of ids, of which every tenth repeats an earlier one, and a clock that advances
 * with it. Ids are numbered in the order in which they first come. Only the clock is thread-safe.
 */
public final class EventIds implements InstantSource {
  /** About as many as a store takes in a real millisecond. */
  private static final int EVENTS_PER_MILLI = 256;

  private final int window;
  private final long seed;
  private final SplittableRandom random;
  private long issued;
  private long delivered;
  private volatile long millis;

  /** A {@code window} is a number of distinct ids. */
  public EventIds(int window, long seed) {
    this.window = window;
    this.seed = seed;
    this.random = new SplittableRandom(seed);
  }

  /** Returns the events that bring {@code window} new ids. */
  public static long eventsOf(int window) {
    return window * 10L / 9;
  }

  /** Returns a window's time on this clock. */
  public Duration duration() {
    return Duration.ofMillis(eventsOf(window) / EVENTS_PER_MILLI);
  }

  /** Returns the number of the next new id. */
  public long issued() {
    return issued;
  }

  /**
   * Returns the numbers of the next events' ids. A repeat is of an id from an earlier call, and
   * from the newest nine tenths of the window, so that it is still live when it is delivered.
   */
  public long[] next(int events) {
    long end = issued;
    long start = Math.max(0, end - window * 9L / 10 + events);
    long[] numbers = new long[events];
    for (int i = 0; i < events; i++) {
      numbers[i] = i % 10 == 9 && start < end ? random.nextLong(start, end) : issued++;
    }
    return numbers;
  }

  /** Returns 16 random bytes. */
  public byte[] id(long number) {
    return ByteBuffer.allocate(16)
        .putLong(SeededBits.bits(seed, number))
        .putLong(SeededBits.bits(~seed, number))
        .array();
  }

  /** Returns an id that the stream never has. */
  public byte[] absentId() {
    return id(random.nextLong(Long.MIN_VALUE, 0));
  }

  /** Advances the clock by so many events. */
  public void delivered(int events) {
    delivered += events;
    if (delivered / EVENTS_PER_MILLI != millis) {
      millis = delivered / EVENTS_PER_MILLI;
    }
  }

  /** Reads the system's clock too, which is always ahead, so as to cost no less than that. */
  @Override
  public long millis() {
    return Math.min(System.currentTimeMillis(), millis);
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }
}
