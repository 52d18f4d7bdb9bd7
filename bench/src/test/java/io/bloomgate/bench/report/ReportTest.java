package io.bloomgate.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void breakEvenIsWhereBloomgateStaysAheadOfTheNoise() {
    assertThat(breakEven(0, 0.9, 1.1, 20)).isEqualTo(0.5);
    assertThat(breakEven(0.2, 0.9, 1.1, 20)).isEqualTo(1);
    assertThat(breakEven(0, 1.1, 0.5, 1.5)).isEqualTo(1);
    assertThat(breakEven(0, 1.04, 2, 20)).isEqualTo(0.5);
    assertThat(breakEven(0, 1.1, 2, 20)).isZero();
    assertThat(breakEven(0, 1.1, 1.1, 0.9)).isNaN();
    assertThat(breakEven(Double.NaN, 2, 3, 20)).as("one round").isNaN();
  }

  @Test
  void verdictClaimsOnlyWhatExceedsTheNoise() {
    assertThat(verdict(2, 0.1).get(0)).contains("Bloomgate helps", "saves 50.0% of the time");
    assertThat(verdict(0.8, 0.1).get(0)).contains("will not help", "takes 25.0% more time");
    assertThat(verdict(1.2, 0.3).get(0)).contains("No gain was shown", "noise of 30.0%");
    assertThat(verdict(0.97, 0.01).get(0)).contains("No gain was shown", "noise of 5.00%");
    assertThat(verdict(20, Double.NaN)).singleElement().asString().contains("no verdict");
  }

  @Test
  void verdictSaysWhatIsSavedAndWhatItCosts() {
    List<Verdict.Part> parts =
        List.of(part("misses", 10, 0), part("hits", 1.01, 0), part("writes", 0.8, 0));

    assertThat(new Verdict(part("all", 2, 0), parts, 3 << 20).sentences())
        .endsWith(
            "On misses it saves 900 ns each (10.0x).",
            "On hits the difference is within the noise.",
            "On writes it loses 250 ns each (0.800x).",
            "Its filters take 3.00 MiB of the heap.");
  }

  @Test
  void ratioThatTheTimesContradictShowsNothing() {
    assertThat(Verdict.Part.of("hits", 11_000, 8_000, 0.6, 0.1).difference())
        .isEqualTo(Difference.NONE_SHOWN);
  }

  private static List<String> verdict(double speed, double spread) {
    return new Verdict(part("all", speed, spread), List.of(), 0).sentences();
  }

  private static Verdict.Part part(String name, double speed, double spread) {
    return Verdict.Part.of(name, 1000, 1000 / speed, speed, spread);
  }

  private static double breakEven(double spread, double... speeds) {
    return Report.breakEven(
        IntStream.range(0, 3)
            .mapToObj(i -> new Report.Point(i / 2.0, "", 1, 0, speeds[i], 1, 0, 0, spread))
            .toList());
  }
}
