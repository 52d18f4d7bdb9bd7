package io.bloomgate.examples;

import io.bloomgate.Codec;
import io.bloomgate.store.KeyValueStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * Drops each event of a stream that has been seen in the last hour. Most events are new, so the
 * filters answer most of the checks, and RocksDB is only written to. Older ids go by themselves.
 */
public final class DeduplicatingIngest {
  private static final Duration WINDOW = Duration.ofHours(1);
  private static final int EVENTS = 100_000;
  private static final int BATCH = 500;

  private DeduplicatingIngest() {}

  /** Takes the store's directory. A second run within the hour finds every event there already. */
  public static void main(String[] args) {
    if (args.length != 1) {
      System.err.println("Usage: DeduplicatingIngest DIRECTORY");
      System.exit(2);
    }
    ingest(Path.of(args[0]), InstantSource.system());
  }

  static void ingest(Path directory, InstantSource clock) {
    try (KeyValueStore<UUID, String> events =
        KeyValueStore.builder(directory)
            .expireAfterWrite(WINDOW)
            .clock(clock)
            .open(Codec.uuid(), Codec.utf8())) {
      events.awaitFilters();
      int stored = 0;
      for (int first = 0; first < EVENTS; first += BATCH) {
        List<UUID> ids = new ArrayList<>();
        List<String> bodies = new ArrayList<>();
        for (int delivery = first; delivery < first + BATCH; delivery++) {
          // Every tenth delivery repeats an earlier event.
          int event = delivery % 10 == 9 ? delivery - 5 : delivery;
          ids.add(idOf(event));
          bodies.add("event " + event);
        }
        for (boolean isNew : events.putAllIfAbsent(ids, bodies)) {
          if (isNew) {
            stored++;
          }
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
