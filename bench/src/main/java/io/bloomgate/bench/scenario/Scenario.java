package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Contender;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.harness.Workspace;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * One case on which engines are compared.
 *
 * @param detail says in a few words what the operations are
 */
public record Scenario(String name, String detail, Mode mode, Script script) {
  private static final int LONG_RUN_OPERATIONS = 2_000_000;

  /** Enough to replace the keys of a small store several times. */
  private static final int LONG_RUN_OPERATIONS_A_KEY = 10;

  /** What the operations leave behind, which decides how they are compared fairly. */
  public enum Mode {
    /**
     * They only read, and repeat their keys. Bloomgate's value cache is off, since it would learn
     * the false positives, and each engine runs for the same time.
     */
    REPEATING,
    /**
     * They write or fill caches. Bloomgate has its value cache and a peer as much more block cache,
     * and each engine runs equally many operations, so that their states stay alike.
     */
    STATEFUL,
    /** As {@link #STATEFUL}, and each engine has a merge operator that adds up counters. */
    MERGING,
    /** As {@link #STATEFUL}, and they cannot be shared among threads. */
    SERIAL,
    /**
     * As {@link #SERIAL}, and they read the disk: RocksDB drops a file that it has written for an
     * ingest from the page cache.
     */
    INGESTING,
    /**
     * As {@link #SERIAL}, and a turn is one long run on a fresh copy. After each short turn, the
     * wait for upkeep would force rebuilds that an application never causes.
     */
    LONG_RUN
  }

  /** Makes one engine's work, in the JVM that the engine has to itself. */
  @FunctionalInterface
  public interface Script extends Serializable {
    Work work(Engine engine) throws Exception;
  }

  /** Returns gets that go round and round the source's lookups. */
  public static Scenario gets(String name, LookupSource source, double absentShare) {
    return new Scenario(
        name,
        "get",
        Mode.REPEATING,
        engine ->
            Reads.repeating(
                engine,
                LookupLoop.Call.GET,
                Codec.bytes(),
                source.make(absentShare, Integer.MAX_VALUE)));
  }

  /** Returns this case with the block cache filled before it starts. */
  Scenario onFullCache(Dataset data) {
    Script script = this.script;
    return new Scenario(
        name,
        detail,
        mode,
        engine -> {
          Reads.fillBlockCache(engine, data);
          return script.work(engine);
        });
  }

  /** Times each of {@code kinds}, on a fresh copy of the data. */
  public Timings time(
      Harness harness,
      Schedule schedule,
      StoredData data,
      List<EngineKind> kinds,
      boolean directReads)
      throws Exception {
    return time(
        harness,
        schedule,
        kinds.stream().map(kind -> new Entrant(kind, data)).toList(),
        directReads);
  }

  /** Times each entrant, on a fresh copy of its data. */
  Timings time(Harness harness, Schedule schedule, List<Entrant> entrants, boolean directReads)
      throws Exception {
    boolean stateful = mode != Mode.REPEATING;
    Comparison comparison =
        harness
            .compare(name, fitted(schedule, entrants.get(0).data().keys()))
            .equalOperations(stateful);
    if (mode == Mode.INGESTING) {
      fillPageCache(entrants);
    } else if (!directReads) {
      comparison.fromPageCache(() -> fillPageCache(entrants));
    }
    for (Entrant entrant : entrants) {
      EngineOptions options =
          entrant
              .data()
              .options()
              .withDirectReads(directReads)
              .withCounters(mode == Mode.MERGING)
              .withCacheBytes(stateful ? EngineOptions.USUAL_CACHE_BYTES : 0);
      Contender once = contender(entrant.data().opener(entrant.kind()), options, script);
      comparison.add(entrant.label(), mode == Mode.LONG_RUN ? freshEachTurn(once) : once);
    }
    return comparison.run();
  }

  private Schedule fitted(Schedule schedule, long keys) {
    return switch (mode) {
      case REPEATING, STATEFUL, MERGING -> schedule;
      case SERIAL, INGESTING -> schedule.withThreads(List.of(1));
      case LONG_RUN ->
          Schedule.whole(
                  schedule.rounds(),
                  (int) Math.min(LONG_RUN_OPERATIONS, LONG_RUN_OPERATIONS_A_KEY * keys))
              .withOneJvm(schedule.oneJvm());
    };
  }

  /** Returns a contender that starts anew before each turn, in an empty directory. */
  static Contender freshEachTurn(Contender once) {
    return scratch ->
        Work.eachTurn(
            () -> {
              Path directory = scratch.resolve("turn");
              Workspace.deleteTree(directory);
              return once.start(Files.createDirectory(directory));
            });
  }

  private static void fillPageCache(List<Entrant> entrants) throws Exception {
    for (Entrant entrant : entrants) {
      entrant.data().fillPageCache(entrant.kind());
    }
  }

  private static Contender contender(
      StoredData.Opener opener, EngineOptions options, Script script) {
    return scratch -> {
      Engine engine = opener.open(scratch, options);
      try {
        return script.work(engine).awaitUpkeep(engine::awaitFilters).closing(engine);
      } catch (Exception e) {
        engine.close();
        throw e;
      }
    };
  }
}
