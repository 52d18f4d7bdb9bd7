package io.bloomgate.bench.duel;

import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.experiment.PageCacheGuard;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.WarmUp;
import java.util.ArrayList;
import java.util.List;

/** Times two runners in turns, in an order that is reversed after each round. */
final class Duel {
  /** A first turn is all class loading, so its time says little about the next. */
  private static final int MAX_GROWTH = 8;

  private record Round(Runner.Turn peer, Runner.Turn gate) {}

  private final Runner peer;
  private final Runner gate;
  private final boolean inLockstep;
  private final PageCacheGuard.Refill refill;
  private long peerQuota = 1;
  private long gateQuota = 1;
  private boolean peerFirst;

  /** In lockstep both run the same operations; otherwise both run equally long. */
  Duel(Runner peer, Runner gate, boolean inLockstep, PageCacheGuard.Refill refill) {
    this.peer = peer;
    this.gate = gate;
    this.inLockstep = inLockstep;
    this.refill = refill;
  }

  List<Outcome> play(List<Integer> threadCounts, Pace pace) throws Exception {
    // Moves what was prepared now, rather than in the middle of somebody's turn.
    System.gc();
    List<Outcome> outcomes = new ArrayList<>();
    for (int threads : threadCounts) {
      try (Parallel helpers = new Parallel(Math.max(1, threads - 1))) {
        warmUp(threads, helpers, pace);
        PageCacheGuard guard = new PageCacheGuard(refill);
        List<Round> rounds = new ArrayList<>();
        while (rounds.size() < pace.rounds().timed()) {
          rounds.add(guard.run(() -> round(threads, helpers)));
        }
        outcomes.add(outcome(threads, rounds, guard.turnsFromDisk()));
      }
    }
    return outcomes;
  }

  /** Lets the JIT settle, and finds out how many operations fill a turn. */
  private void warmUp(int threads, Parallel helpers, Pace pace) throws Exception {
    double turn = (double) pace.turn().toNanos();
    WarmUp warmUp = new WarmUp(pace.rounds().warmUps());
    while (!warmUp.isOver()) {
      Round round = round(threads, helpers);
      long peerFits = Math.max(1, (long) (turn / round.peer().wallNanos()));
      long gateFits = Math.max(1, (long) (turn / round.gate().wallNanos()));
      if (inLockstep) {
        peerFits = Math.min(peerFits, gateFits);
        gateFits = peerFits;
      }
      if (peerFits <= 2 * peerQuota && gateFits <= 2 * gateQuota) {
        warmUp.endRound();
      }
      peerQuota = Math.min(peerFits, MAX_GROWTH * peerQuota);
      gateQuota = Math.min(gateFits, MAX_GROWTH * gateQuota);
    }
  }

  private Round round(int threads, Parallel helpers) throws Exception {
    peerFirst = !peerFirst;
    if (peerFirst) {
      return new Round(
          peer.turn(peerQuota, threads, helpers), gate.turn(gateQuota, threads, helpers));
    }
    Runner.Turn gateTurn = gate.turn(gateQuota, threads, helpers);
    return new Round(peer.turn(peerQuota, threads, helpers), gateTurn);
  }

  private static Outcome outcome(int threads, List<Round> rounds, int roundsFromDisk) {
    return new Outcome(
        threads,
        new Timing(rounds.stream().map(round -> round.peer().nanos()).toList()),
        new Timing(rounds.stream().map(round -> round.gate().nanos()).toList()),
        new Timing(
            rounds.stream().map(round -> round.peer().nanos() / round.gate().nanos()).toList()),
        rounds.stream().mapToDouble(round -> round.peer().allNanos()).sum()
            / rounds.stream().mapToDouble(round -> round.gate().allNanos()).sum(),
        roundsFromDisk);
  }
}
