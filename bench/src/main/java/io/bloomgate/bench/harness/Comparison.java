package io.bloomgate.bench.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Times the contenders of one case against each other. Every figure of speed comes from here.
 *
 * <p>Each contender is started in a new JVM, so that its code is compiled for it and for this case
 * alone, and it pays for its own garbage. Only one contender runs at a time. A <i>round</i> gives
 * each of them one <i>turn</i>, and their order is reversed after each round. A machine whose speed
 * drifts therefore slows them all alike, and none always runs in the wake of the same other one.
 *
 * <p>A turn is a number of operations. The first rounds find out how many fill the time that the
 * schedule asks for, and go on until the JIT compilers have gone quiet. Their results are dropped.
 */
public final class Comparison {

  /** A first turn is all class loading, so its time says little about the next. */
  private static final int MAX_GROWTH = 8;

  private static final int MAX_EXTRA_WARM_UPS = 21;
  private static final double QUIET_JIT_SHARE = 0.1;

  /** Data that does not fit in memory would otherwise be read in full for every round. */
  private static final int MAX_REFILLS = 4;

  /** A contender on one number of threads. */
  private static final class Participant {
    final String label;
    final Runner runner;
    final int threads;
    final List<Turn> turns = new ArrayList<>();
    long operations;

    Participant(String label, Runner runner, int threads, long operations) {
      this.label = label;
      this.runner = runner;
      this.threads = threads;
      this.operations = operations;
    }
  }

  private final Harness harness;
  private final String name;
  private final Schedule schedule;
  private final Map<String, Contender> contenders = new LinkedHashMap<>();
  private final List<Participant> order = new ArrayList<>();
  private boolean equalOperations;
  private boolean inThisJvm;
  private Work.@Nullable Step fillPageCache;

  Comparison(Harness harness, String name, Schedule schedule) {
    this.harness = harness;
    this.name = name;
    this.schedule = schedule;
  }

  public Comparison add(String label, Contender contender) {
    contenders.put(label, contender);
    return this;
  }

  /** Gives all equally many operations in place of equal time, so that their states stay alike. */
  public Comparison equalOperations(boolean equal) {
    equalOperations = equal;
    return this;
  }

  /**
   * Starts no JVMs, for contenders that share something in this one, such as an embedded server.
   */
  public Comparison inThisJvm(boolean shared) {
    inThisJvm = shared;
    return this;
  }

  /**
   * Says that no turn should read the disk, and how to read the data into the page cache. A system
   * may drop cached pages at any time, which would slow the peers and flatter Bloomgate, so a round
   * that did read the disk is run again.
   */
  public Comparison fromPageCache(Work.Step fill) {
    fillPageCache = fill;
    return this;
  }

  public Timings run() throws Exception {
    Path scratch = harness.workspace().newDirectory("case");
    List<Runner> runners = new ArrayList<>();
    try (Progress.Stage stage = harness.progress().start("Timing " + name, schedule.rounds())) {
      for (Map.Entry<String, Contender> contender : contenders.entrySet()) {
        Path own = Files.createTempDirectory(scratch, "contender-");
        Runner runner = start(contender.getKey(), contender.getValue(), own);
        runners.add(runner);
        for (int threads : schedule.threads()) {
          order.add(
              new Participant(
                  contender.getKey(), runner, threads, Math.max(1, schedule.operations())));
        }
      }
      for (Runner runner : runners) {
        runner.awaitStart();
      }
      return measure(stage);
    } finally {
      for (Runner runner : runners) {
        runner.close();
      }
      Workspace.deleteTree(scratch);
    }
  }

  private Runner start(String label, Contender contender, Path scratch) throws Exception {
    if (inThisJvm) {
      return new LocalRunner(contender.start(scratch));
    }
    return schedule.oneJvm()
        ? new LocalRunner(ForkedRunner.asReceived(contender).start(scratch))
        : new ForkedRunner(label, contender, scratch, harness.progress());
  }

  private Timings measure(Progress.Stage stage) throws Exception {
    List<Participant> listed = List.copyOf(order);
    if (fillPageCache != null) {
      fillPageCache.run();
    }
    warmUp();
    int refills = 0;
    int roundsFromDisk = 0;
    while (listed.get(0).turns.size() < schedule.rounds()) {
      Map<Participant, Turn> round = round();
      if (fillPageCache != null && round.values().stream().anyMatch(Turn::readDisk)) {
        if (refills++ < MAX_REFILLS) {
          fillPageCache.run();
          continue;
        }
        roundsFromDisk++;
      }
      round.forEach((participant, turn) -> participant.turns.add(turn));
      stage.advance(1);
    }
    Timings timings =
        new Timings(
            listed.stream().map(p -> new Timing(p.label, p.threads, p.turns).withUpkeep()).toList(),
            roundsFromDisk);
    if (roundsFromDisk > 0) {
      harness.println(
          "Warning: the data did not stay in the page cache, and %s of the rounds of %s read the disk"
              .formatted(roundsFromDisk, name));
    }
    return timings;
  }

  private void warmUp() throws Exception {
    boolean whole = schedule.operations() > 0;
    int most = schedule.warmUps() + (whole ? 0 : MAX_EXTRA_WARM_UPS);
    double quietMillis = QUIET_JIT_SHARE * schedule.turnMillis();
    int rounds = 0;
    int quietRounds = 0;
    // A compilation is counted only when it ends, so one quiet round proves little.
    while (rounds < most && (rounds < schedule.warmUps() || quietRounds < 2)) {
      Map<Participant, Turn> round = round();
      if (whole || resize(round)) {
        rounds++;
        boolean quiet = round.values().stream().allMatch(turn -> turn.jitMillis() <= quietMillis);
        quietRounds = quiet ? quietRounds + 1 : 0;
      }
    }
  }

  /** Fits the turns to the speeds just seen, and returns whether they were about long enough. */
  private boolean resize(Map<Participant, Turn> round) {
    boolean longEnough = true;
    for (Participant participant : order) {
      double slowest =
          round.entrySet().stream()
              .filter(other -> other.getKey().threads == participant.threads)
              .filter(other -> equalOperations || other.getKey().equals(participant))
              .mapToDouble(other -> other.getValue().wallNanos())
              .reduce(1, Math::max);
      long fitting = Math.max(1, (long) (schedule.turnMillis() * 1e6 / slowest));
      longEnough &= fitting <= 2 * participant.operations;
      participant.operations = Math.min(fitting, MAX_GROWTH * participant.operations);
    }
    return longEnough;
  }

  private Map<Participant, Turn> round() throws Exception {
    Map<Participant, Turn> turns = new HashMap<>();
    for (Participant next : order) {
      turns.put(
          next,
          next.runner.run(
              new Runner.Request(next.operations, next.threads, schedule.operations() > 0)));
    }
    Collections.reverse(order);
    return turns;
  }
}
