package io.bloomgate.kafka.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The nanoseconds that one operation took, in each round of each side. */
final class Results {
  private record Row(List<Double> kafka, List<Double> gated) {}

  private final Map<String, Row> rows = new LinkedHashMap<>();

  /** Returns whether each turn is the gated side's: in pairs, with each side first in turn. */
  static List<Boolean> turns(int rounds) {
    List<Boolean> turns = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      turns.add(round % 2 == 0);
      turns.add(round % 2 != 0);
    }
    return turns;
  }

  void add(String operation, boolean gated, long nanos, long operations) {
    Row row = rows.computeIfAbsent(operation, o -> new Row(new ArrayList<>(), new ArrayList<>()));
    (gated ? row.gated : row.kafka).add((double) nanos / operations);
  }

  void print() {
    System.out.println("| median ns (range) | Kafka's store | gated | speed-up |");
    System.out.println("|---|---|---|---|");
    rows.forEach(
        (operation, row) ->
            System.out.printf(
                Locale.ROOT,
                "| %s | %s | %s | %.2fx |%n",
                operation,
                describe(row.kafka),
                describe(row.gated),
                median(row.kafka) / median(row.gated)));
  }

  private static String describe(List<Double> rounds) {
    List<Double> sorted = rounds.stream().sorted().toList();
    return String.format(
        Locale.ROOT,
        "%,.0f (%,.0f-%,.0f)",
        median(rounds),
        sorted.get(0),
        sorted.get(sorted.size() - 1));
  }

  private static double median(List<Double> rounds) {
    List<Double> sorted = rounds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
