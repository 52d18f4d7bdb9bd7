package io.bloomgate.bench.harness;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.stream.IntStream;

/** One figure, as each timed round gave it. */
public record PerRound(List<Double> rounds) {

  public double median() {
    return Quantiles.median().compute(rounds);
  }

  /** Returns the distance between the quartiles as a share of the median; NaN for one round. */
  public double spread() {
    return rounds.size() < 2 ? Double.NaN : (quartile(3) - quartile(1)) / median();
  }

  /** Divides round by round, so that what slowed both sides of a round cancels out. */
  PerRound over(PerRound divisor) {
    return new PerRound(
        IntStream.range(0, rounds.size())
            .mapToObj(i -> rounds.get(i) / divisor.rounds.get(i))
            .toList());
  }

  private double quartile(int index) {
    return Quantiles.quartiles().index(index).compute(rounds);
  }
}
