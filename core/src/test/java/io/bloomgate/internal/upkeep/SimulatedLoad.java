package io.bloomgate.internal.upkeep;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;

/** What the users of one gate do. Stored keys are even, so the odd ones are absent. */
final class SimulatedLoad {
  enum Writes {
    NONE,
    GROWTH,
    /** Each put is followed by a delete of the oldest key. With few keys, that is a queue. */
    WINDOW,
    /** A window whose old keys leave by range deletes from the very first key on. */
    TRIMMED_WINDOW,
    /** A window whose old keys leave without a word to the gate. */
    EXPIRING_WINDOW,
    UPDATES,
    /** Puts all the time, and now and then most keys are deleted at once. */
    DELETE_BURSTS,
    ONE_KEY_RANGE_DELETES,
    /** Nothing for a while, and then as many puts at once as that while would have had. */
    BULK_LOADS,
    UNKNOWN_KEYS
  }

  enum Order {
    RANDOM,
    ASCENDING,
    DESCENDING,
    CLUSTERED;

    long key(long n) {
      return switch (this) {
        case RANDOM -> 2 * n * 0x9E3779B97F4A7C15L;
        case ASCENDING -> n << 16;
        case DESCENDING -> -n << 16;
        case CLUSTERED -> ((n / 50 * 7 % 23) << 50) + (n << 16);
      };
    }
  }

  /** The load. Rates are for one tick of the simulation. */
  record Mix(
      Writes writes,
      Order order,
      int keys,
      int writesPerTick,
      int lookupsPerTick,
      boolean hotKeys) {}

  final Mix mix;
  final SimulatedBackend backend;
  private final SplittableRandom random;
  private final Deque<Long> stored = new ArrayDeque<>();
  private long next;
  private long ticks;

  SimulatedLoad(Mix mix, SimulatedBackend backend, long seed) {
    this.mix = mix;
    this.backend = backend;
    this.random = new SplittableRandom(seed);
    for (int i = 0; i < mix.keys; i++) {
      backend.store(newKey());
    }
  }

  private long newKey() {
    stored.add(mix.order.key(next++));
    return stored.getLast();
  }

  private long someKey() {
    return mix.order.key(next - 1 - random.nextLong(Math.max(1, stored.size())));
  }

  /** Returns an absent key beside a stored one. */
  long absentKey() {
    return someKey() + 1 + 2L * random.nextInt(1 << 14);
  }

  void write() {
    ticks++;
    backend.endSlowPuts();
    switch (mix.writes) {
      case NONE -> {}
      case GROWTH -> put(mix.writesPerTick);
      case WINDOW, EXPIRING_WINDOW -> {
        put(mix.writesPerTick);
        dropOldest(stored.size() - mix.keys);
      }
      case TRIMMED_WINDOW -> {
        put(mix.writesPerTick);
        while (stored.size() > mix.keys) {
          stored.remove();
        }
        backend.deleteRange(0, stored.getFirst());
      }
      case UPDATES -> {
        for (int i = 0; i < mix.writesPerTick; i++) {
          backend.put(someKey());
        }
      }
      case DELETE_BURSTS -> {
        put(mix.writesPerTick);
        dropOldest(ticks % 150 == 0 ? random.nextInt(stored.size() / 3, stored.size()) : 0);
      }
      case ONE_KEY_RANGE_DELETES -> {
        if (ticks % 20 == 0 && stored.size() > 1) {
          long key = stored.remove();
          backend.deleteRange(key, key + 1);
        }
      }
      case BULK_LOADS -> put(ticks % 25 == 0 ? 25 * mix.writesPerTick : 0);
      case UNKNOWN_KEYS -> {
        if (ticks % mix.writesPerTick == 0) {
          backend.putUnknown(newKey());
        }
      }
    }
  }

  private void put(int count) {
    for (int i = 0; i < count; i++) {
      if (i == count - 1 && ticks % 4 == 0) {
        backend.putSlowly(newKey());
      } else {
        backend.put(newKey());
      }
    }
  }

  private void dropOldest(int count) {
    for (int i = 0; i < count; i++) {
      if (mix.writes == Writes.EXPIRING_WINDOW) {
        backend.remove(stored.remove());
      } else {
        backend.delete(stored.remove());
      }
    }
  }

  /**
   * Looks up absent keys, which with {@code hotKeys} are a few again and again, and a stored one.
   */
  void read(int absentKeys) {
    for (int i = 0; i < absentKeys; i++) {
      backend.lookUp(mix.hotKeys ? mix.order.key(random.nextInt(40)) + 1 : absentKey(), true);
    }
    backend.lookUp(someKey(), false);
  }
}
