package io.bloomgate.bench.cli;

import io.bloomgate.bench.harness.CountConverter;
import io.bloomgate.bench.harness.Schedule;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of the commands that time contenders in short turns. */
final class TimingOptions {
  static final String ONE_JVM = "Start no other JVM: for debugging, not for figures.";

  private static final int MAX_THREADS = 1_000;

  /** Refuses more threads than can be meant. */
  static final class ThreadCount implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      int count = new CountConverter().convert(text);
      if (count > MAX_THREADS) {
        throw new TypeConversionException("--threads must be at most " + MAX_THREADS);
      }
      return count;
    }
  }

  @Option(
      names = "--threads",
      split = ",",
      paramLabel = "N",
      converter = ThreadCount.class,
      description = "Threads that work at once.")
  List<Integer> threads = List.of(1);

  @Option(names = "--rounds", paramLabel = "N", description = "Timed rounds.")
  int rounds;

  @Option(names = "--turn-millis", paramLabel = "N", description = "A contender's time in a round.")
  int turnMillis;

  @Option(names = "--one-jvm", description = ONE_JVM)
  boolean oneJvm;

  TimingOptions(int rounds, int turnMillis) {
    this.rounds = rounds;
    this.turnMillis = turnMillis;
  }

  Schedule schedule() {
    return Schedule.timed(rounds, turnMillis).withThreads(threads).withOneJvm(oneJvm);
  }
}
