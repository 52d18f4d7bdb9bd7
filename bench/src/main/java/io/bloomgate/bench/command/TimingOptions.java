package io.bloomgate.bench.command;

import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Rounds;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import picocli.CommandLine.Option;

/** The options of the commands that time lookups in turns. */
final class TimingOptions {
  private static final int WARM_UP_ROUNDS = 3;
  private static final int MAX_THREADS = 1_000;

  @Option(
      names = "--threads",
      split = ",",
      paramLabel = "N",
      converter = Count.class,
      description = "Threads that look up at once.")
  List<Integer> threads = List.of(1);

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Count.class,
      description = "Timed rounds.")
  int rounds;

  @Option(
      names = "--turn-millis",
      paramLabel = "N",
      converter = Count.class,
      description = "How long a contender runs in one round.")
  int turnMillis;

  TimingOptions() {
    this(11, 200);
  }

  TimingOptions(int rounds, int turnMillis) {
    this.rounds = rounds;
    this.turnMillis = turnMillis;
  }

  void validate(DatasetCommand command) {
    command.require(
        threadCounts().last() <= MAX_THREADS, "--threads must be at most " + MAX_THREADS);
  }

  SortedSet<Integer> threadCounts() {
    return new TreeSet<>(threads);
  }

  Pace pace() {
    return new Pace(new Rounds(WARM_UP_ROUNDS, rounds), Duration.ofMillis(turnMillis));
  }
}
