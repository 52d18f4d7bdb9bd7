package io.bloomgate.bench.report;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Opener;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.harness.Fork;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Workspace;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The contenders on one subject, each in its own JVM. Only one of them runs at a time. */
final class Field implements AutoCloseable {
  private final Map<Contender, Fork<Seat>> forks = new EnumMap<>(Contender.class);
  private final Pace pace;

  Field(
      Subject subject,
      List<Contender> contenders,
      int threads,
      Pace pace,
      Workspace workspace,
      Progress progress)
      throws Exception {
    this.pace = pace;
    Settings settings = subject.settings();
    LookupSource source = subject.lookups();
    try {
      for (Contender contender : contenders) {
        Opener opener = subject.opener(contender);
        forks.put(
            contender,
            Fork.start(workspace, progress, () -> new Seat(opener, settings, source, threads)));
      }
      subject.fillPageCache(contenders);
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  /** Switches every contender to another stream of lookups, and times it. */
  Map<Contender, Timing> time(Fork.Question<Seat, Integer> use) throws Exception {
    Map<Contender, Timing> timings = new EnumMap<>(Contender.class);
    Duration turn = pace.turn();
    prepare(use);
    inTurns(seat -> seat.time(turn)).forEach((name, nanos) -> timings.put(name, new Timing(nanos)));
    return timings;
  }

  /** As {@link #time}, but times each lookup, on one thread. */
  Map<Contender, Histogram> latencies(Fork.Question<Seat, Integer> use) throws Exception {
    Map<Contender, Histogram> totals = new EnumMap<>(Contender.class);
    Duration turn = pace.turn();
    prepare(use);
    for (int round = 0; round < pace.rounds().warmUps(); round++) {
      ask(seat -> seat.latencies(turn));
    }
    inTurns(seat -> seat.latencies(turn))
        .forEach(
            (name, turns) -> {
              Histogram total = new Histogram(turns.get(0).getNumberOfSignificantValueDigits());
              turns.forEach(total::add);
              totals.put(name, total);
            });
    return totals;
  }

  private void prepare(Fork.Question<Seat, Integer> use) throws Exception {
    Pace chosen = pace;
    ask(use);
    ask(seat -> seat.warmUp(chosen));
  }

  private <R> Map<Contender, List<R>> inTurns(Fork.Question<Seat, R> turn) throws Exception {
    Map<Contender, Rounds.Task<R>> tasks = new EnumMap<>(Contender.class);
    forks.forEach((name, fork) -> tasks.put(name, () -> fork.ask(turn)));
    return new Rounds(0, pace.rounds().timed()).collect(tasks, Progress.silent());
  }

  /** Asks one contender after the other. */
  <R> Map<Contender, R> ask(Fork.Question<Seat, R> question) throws Exception {
    Map<Contender, R> answers = new EnumMap<>(Contender.class);
    for (var fork : forks.entrySet()) {
      answers.put(fork.getKey(), fork.getValue().ask(question));
    }
    return answers;
  }

  @Override
  public void close() {
    forks.values().forEach(Fork::close);
  }
}
