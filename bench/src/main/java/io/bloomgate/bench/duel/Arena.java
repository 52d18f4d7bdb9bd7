package io.bloomgate.bench.duel;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Copy;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.harness.Fork;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;

/** Stages duels, each in a new JVM, so that no scenario runs on code compiled for another. */
public final class Arena {
  private final Workspace workspace;
  private final Progress progress;
  private final List<Integer> threadCounts;
  private final Pace pace;

  public Arena(
      Workspace workspace, Progress progress, Collection<Integer> threadCounts, Pace pace) {
    this.workspace = workspace;
    this.progress = progress;
    this.threadCounts = List.copyOf(threadCounts);
    this.pace = pace;
  }

  /** Plays Bloomgate against RocksDB with the same total memory, on fresh copies of the tree. */
  public List<Outcome> play(String name, Scenario scenario, Testbed testbed) throws Exception {
    Copy peer = testbed.opener(Contender.SAME_MEMORY);
    Copy gate = testbed.opener(Contender.BLOOMGATE);
    // A stateless scenario repeats its keys, whose false positives a cache would learn.
    Settings settings =
        testbed.settings().withCacheBytes(scenario.isStateless() ? 0 : Settings.USUAL_CACHE_BYTES);
    try {
      return play(
          name,
          scenario.isForOneThread() ? List.of(1) : threadCounts,
          () -> duel(scenario, peer, gate, settings));
    } finally {
      workspace.delete(Path.of(peer.directory()));
      workspace.delete(Path.of(gate.directory()));
    }
  }

  /** Plays a DAO in memory against the same DAO behind a gate. */
  public List<Outcome> play(GateCall call, int keys, long seed) throws Exception {
    return play(call.toString(), threadCounts, () -> call.duel(keys, seed));
  }

  private List<Outcome> play(String name, List<Integer> counts, Fork.Setup<Duel> setup)
      throws Exception {
    // The question must not capture this arena.

    Pace chosen = pace;
    return progress.during(
        name,
        () -> {
          try (Fork<Duel> fork = Fork.start(workspace, progress, setup)) {
            return fork.ask(duel -> duel.play(counts, chosen));
          }
        });
  }

  private static Duel duel(Scenario scenario, Copy peer, Copy gate, Settings settings)
      throws Exception {
    List<Callable<Runner>> openings = new ArrayList<>();
    for (Copy copy : List.of(peer, gate)) {
      openings.add(
          () -> {
            Side side = new Side(copy, settings);
            return new Runner(scenario.work(side), side::awaitUpkeep);
          });
    }
    try (Parallel helper = new Parallel(1)) {
      List<Runner> runners = helper.run(openings);
      return new Duel(
          runners.get(0),
          runners.get(1),
          !scenario.isStateless(),
          () -> {
            peer.fillPageCache();
            gate.fillPageCache();
          });
    }
  }
}
