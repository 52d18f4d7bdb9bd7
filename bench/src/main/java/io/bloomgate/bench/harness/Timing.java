package io.bloomgate.bench.harness;

import com.google.common.math.Quantiles;
import java.io.Serializable;
import java.util.List;

/** The nanoseconds that one task took in each timed round. */
public record Timing(List<Double> rounds) implements Serializable {
  public Timing {
    rounds = List.copyOf(rounds);
  }

  public double median() {
    return Quantiles.median().compute(rounds);
  }

  /** Returns the distance between the quartiles as a share of the median; NaN for one round. */
  public double spread() {
    return rounds.size() < 2 ? Double.NaN : (quartile(3) - quartile(1)) / median();
  }

  /** Returns how many times faster this is than {@code other}. */
  public double speedOver(Timing other) {
    return other.median() / median();
  }

  private double quartile(int index) {
    return Quantiles.quartiles().index(index).compute(rounds);
  }
}
