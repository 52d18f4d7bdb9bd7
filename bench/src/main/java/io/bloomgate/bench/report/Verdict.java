package io.bloomgate.bench.report;

import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Units;
import java.util.ArrayList;
import java.util.List;

/**
 * Whether Bloomgate helps one mix of operations, against RocksDB with the same memory.
 *
 * @param mix all operations, run together
 * @param parts each of its operations, run alone; none if it has only one
 * @param filterBytes the heap that Bloomgate's filters take
 */
public record Verdict(Part mix, List<Part> parts, long filterBytes) {

  /**
   * One workload on both sides.
   *
   * @param bloomgateNanos with the upkeep that the operations caused
   */
  public record Part(
      String operations,
      double rocksDbNanos,
      double bloomgateNanos,
      double speed,
      double speedSpread,
      Difference difference) {

    static Part of(String operations, Timing rocksDb, Timing bloomgate) {
      PerRound speed = bloomgate.speedOver(rocksDb);
      return of(
          operations,
          rocksDb.nanos().median(),
          bloomgate.nanos().median(),
          speed.median(),
          speed.spread());
    }

    /** A difference counts only if the two times show it too. In a noisy run they may not. */
    static Part of(
        String operations, double rocksDb, double bloomgate, double speed, double spread) {
      Difference difference = Difference.of(speed, spread);
      boolean agree = difference == Difference.of(rocksDb / bloomgate, 0);
      return new Part(
          operations,
          rocksDb,
          bloomgate,
          speed,
          spread,
          agree ? difference : Difference.NONE_SHOWN);
    }
  }

  List<Part> rows() {
    List<Part> rows = new ArrayList<>(parts);
    rows.add(mix);
    return rows;
  }

  /** Returns the finding, and then what is saved and what it costs. */
  List<String> sentences() {
    if (Double.isNaN(mix.speedSpread)) {
      return List.of("There is no verdict, as one round shows no noise. Raise --rounds.");
    }
    List<String> sentences = new ArrayList<>(List.of(finding()));
    for (Part part : parts) {
      String each =
          Units.time(Math.abs(part.rocksDbNanos - part.bloomgateNanos))
              + " each ("
              + Units.ratio(part.speed)
              + ").";
      sentences.add(
          switch (part.difference) {
            case FASTER -> "On " + part.operations + " it saves " + each;
            case SLOWER -> "On " + part.operations + " it loses " + each;
            case NONE_SHOWN -> "On " + part.operations + " the difference is within the noise.";
          });
    }
    sentences.add("Its filters take " + Units.bytes((double) filterBytes) + " of the heap.");
    return sentences;
  }

  private String finding() {
    String measured =
        "For %s, it runs at %s the speed of RocksDB with the same memory"
            .formatted(mix.operations, Units.ratio(mix.speed));
    return switch (mix.difference) {
      case FASTER ->
          "Bloomgate helps. %s, and saves %s of the time."
              .formatted(measured, Units.percent(1 - 1 / mix.speed));
      case SLOWER ->
          "Bloomgate will not help. %s, and takes %s more time."
              .formatted(measured, Units.percent(1 / mix.speed - 1));
      case NONE_SHOWN ->
          "No gain was shown. %s, which this run's noise of %s leaves in doubt."
              .formatted(measured, Units.percent(Difference.noise(mix.speedSpread)));
    };
  }
}
