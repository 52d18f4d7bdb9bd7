package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.contender.Leak;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.store.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/** Replaces every key of a store again and again, while absent and deleted keys are looked up. */
public final class Turnover {
  private static final int BATCH = 1_000;
  private static final int LOOKUPS_A_BATCH = 100;
  private static final int MAX_SETTLED_LOOKUPS = 200_000;
  private static final double ABSENT_SHARE = 0.95;

  /** Where new keys land. The oldest key is always the one deleted. */
  public enum Pattern {
    RANDOM(Order.RANDOM),
    /** After all the others, as in a queue or a log that is trimmed. */
    SLIDING(Order.ASCENDING);

    private final Order order;

    Pattern(Order order) {
      this.order = order;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The store after some turnovers, once upkeep has caught up.
   *
   * @param neverStored lookups of keys between the live ones
   * @param deleted lookups of keys that the last turnover deleted
   * @param deletedAgain more such lookups, after the rebuilds that the first ones provoked
   */
  public record Result(
      Pattern pattern,
      int turnovers,
      GateStats stats,
      Leak neverStored,
      Leak deleted,
      Leak deletedAgain) {}

  private final GateDatabase db;
  private final Dataset data;
  private final int liveKeys;
  private final Pattern pattern;
  private final IntUnaryOperator indexAt;
  private final SplittableRandom random;
  private int written;

  private Turnover(GateDatabase db, Dataset data, int liveKeys, Pattern pattern) {
    this.db = db;
    this.data = data;
    this.liveKeys = liveKeys;
    this.pattern = pattern;
    this.indexAt = pattern.order.over(data.size(), data.seed());
    this.random = new SplittableRandom(data.seed());
  }

  /** Passes all of {@code data} through an empty store that holds {@code liveKeys} at a time. */
  public static List<Result> measure(
      GateDatabase db, Dataset data, int liveKeys, Pattern pattern, Progress progress) {
    Turnover turnover = new Turnover(db, data, liveKeys, pattern);
    List<Result> results = new ArrayList<>();
    try (Progress.Stage stage = progress.start("Replacing keys: " + pattern, data.size())) {
      for (int turnovers = 0; turnovers < data.size() / liveKeys; turnovers++) {
        for (int left = liveKeys; left > 0; left -= BATCH) {
          turnover.replace(Math.min(BATCH, left));
          stage.advance(Math.min(BATCH, left));
        }
        results.add(turnover.settle(turnovers));
      }
    }
    return results;
  }

  private void replace(int count) {
    Batch<byte[], byte[]> batch = db.store().batch();
    for (int end = written + count; written < end; written++) {
      int index = indexAt.applyAsInt(written);
      batch.put(data.key(index), data.value(index));
      if (written >= liveKeys) {
        batch.delete(data.key(indexAt.applyAsInt(written - liveKeys)));
      }
    }
    db.store().write(batch);
    probeAmongLive(LOOKUPS_A_BATCH);
    probeDeleted(LOOKUPS_A_BATCH);
  }

  private Result settle(int turnovers) {
    db.awaitFilters();
    int lookups = Math.min(MAX_SETTLED_LOOKUPS, liveKeys);
    GateStats stats = db.store().stats();
    Leak neverStored = probeAmongLive(lookups);
    Leak deleted = probeDeleted(lookups);
    db.awaitFilters();
    return new Result(pattern, turnovers, stats, neverStored, deleted, probeDeleted(lookups));
  }

  private Leak probeAmongLive(int count) {
    return db.probe(Lookups.mixed(data, count, ABSENT_SHARE, windowBefore(written)));
  }

  private Leak probeDeleted(int count) {
    int deleted = written - liveKeys;
    return deleted <= 0 ? Leak.NONE : db.probe(Lookups.deleted(data, count, windowBefore(deleted)));
  }

  /** Picks at random among the last {@code liveKeys} that were written before step {@code end}. */
  private IntUnaryOperator windowBefore(int end) {
    return step -> indexAt.applyAsInt(random.nextInt(Math.max(0, end - liveKeys), end));
  }
}
