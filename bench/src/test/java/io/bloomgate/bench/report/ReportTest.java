package io.bloomgate.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void itLiesAfterTheLastShareAtWhichBloomgateIsSlower() {
    assertThat(breakEven(0.9, 1.1, 20)).isCloseTo(0.25, within(1e-9));
    assertThat(breakEven(1.1, 0.5, 1.5)).isCloseTo(0.75, within(1e-9));
    assertThat(breakEven(1, 2, 20)).isZero();
    assertThat(breakEven(1.1, 1.1, 0.9)).isNaN();
  }

  private static double breakEven(double... speeds) {
    return Report.breakEven(
        IntStream.range(0, 3)
            .mapToObj(i -> new Report.Point(i / 2.0, "", 1, 0, speeds[i], 1, 0, 0, 0))
            .toList());
  }
}
