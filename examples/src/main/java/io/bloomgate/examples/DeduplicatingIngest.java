package io.bloomgate.examples;

import io.bloomgate.Codec;
import io.bloomgate.store.KeyValueStore;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * Stores each event of a stream once, although some arrive twice. Most events are new, so the
 * filter answers most of the checks, and RocksDB is only written to.
 */
public final class DeduplicatingIngest {
  private static final int EVENTS = 100_000;

  private DeduplicatingIngest() {}

  /** Takes the store's directory. A second run on it finds every event there already. */
  public static void main(String[] args) {
    if (args.length != 1) {
      System.err.println("Usage: DeduplicatingIngest DIRECTORY");
      System.exit(2);
    }
    try (KeyValueStore<UUID, String> events =
        KeyValueStore.builder(Path.of(args[0])).open(Codec.uuid(), Codec.utf8())) {
      events.awaitFilters();
      int stored = 0;
      for (int delivery = 0; delivery < EVENTS; delivery++) {
        // Every tenth delivery repeats an earlier event.
        int event = delivery % 10 == 9 ? delivery - 5 : delivery;
        if (events.putIfAbsent(idOf(event), "event " + event)) {
          stored++;
        }
      }
      System.out.println("stored " + stored + ", dropped " + (EVENTS - stored) + " duplicates");
      System.out.println("the filter answered " + events.stats().skipped() + " checks");
    }
  }

  private static UUID idOf(int event) {
    SplittableRandom random = new SplittableRandom(event);
    return new UUID(random.nextLong(), random.nextLong());
  }
}
