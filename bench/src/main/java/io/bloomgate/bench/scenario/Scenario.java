package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Contender;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import java.io.Serializable;
import java.util.List;

/**
 * One case on which engines are compared.
 *
 * @param detail says in a few words what the operations are
 */
public record Scenario(String name, String detail, Mode mode, Script script) {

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
    /** As {@link #STATEFUL}, and they cannot be shared among threads. */
    SERIAL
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
            .compare(name, mode == Mode.SERIAL ? schedule.withThreads(List.of(1)) : schedule)
            .equalOperations(stateful);
    if (!directReads) {
      comparison.fromPageCache(() -> fillPageCache(entrants));
    }
    for (Entrant entrant : entrants) {
      EngineOptions options =
          entrant
              .data()
              .options()
              .withDirectReads(directReads)
              .withCacheBytes(stateful ? EngineOptions.USUAL_CACHE_BYTES : 0);
      comparison.add(
          entrant.label(), contender(entrant.data().opener(entrant.kind()), options, script));
    }
    return comparison.run();
  }

  private static void fillPageCache(List<Entrant> entrants) throws Exception {
    List<EngineKind> kinds = entrants.stream().map(Entrant::kind).toList();
    for (StoredData data : entrants.stream().map(Entrant::data).distinct().toList()) {
      data.fillPageCache(kinds);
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
