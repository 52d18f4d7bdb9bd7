package io.bloomgate.bench.command;

import io.bloomgate.bench.duel.Outcome;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** The table of the commands that compare Bloomgate with one peer. */
final class DuelTable {
  private record Row(String name, String detail, Outcome outcome) {}

  private final List<Row> rows = new ArrayList<>();

  void add(Object name, String detail, List<Outcome> outcomes) {
    outcomes.forEach(outcome -> rows.add(new Row(name.toString(), detail, outcome)));
  }

  /** Prints both times and their ratio, unless there is no row. */
  void printRatios(PrintWriter out, String nameHeading, String detailHeading) {
    print(
        out,
        start(nameHeading)
            .figure("RocksDB,\nsame memory", row -> Units.time(row.outcome().peer().median()))
            .figure("Bloomgate", row -> Units.time(row.outcome().gate().median()))
            .figure("speed", row -> Units.ratio(row.outcome().speed().median()))
            .figure("spread", row -> Units.percent(row.outcome().speed().spread()))
            .figure("overall", row -> Units.ratio(row.outcome().overallSpeed()))
            .label(detailHeading, Row::detail));
  }

  /** Prints both times, unless there is no row. */
  void printCosts(PrintWriter out) {
    print(
        out,
        start("call")
            .figure("DAO alone", row -> Units.time(row.outcome().peer().median()))
            .figure("gated", row -> Units.time(row.outcome().gate().median()))
            .figure("spread", row -> Units.percent(row.outcome().gate().spread())));
  }

  private Table<Row> start(String nameHeading) {
    Table<Row> table = new Table<Row>().label(nameHeading, Row::name);
    if (rows.stream().anyMatch(row -> row.outcome().threads() > 1)) {
      table.figure("threads", row -> Units.count(row.outcome().threads()));
    }
    return table;
  }

  private void print(PrintWriter out, Table<Row> table) {
    for (Row row : rows) {
      if (row.outcome().roundsFromDisk() > 0) {
        out.println(
            "Warning: the data did not stay in the page cache, and %s rounds of %s read the disk"
                .formatted(row.outcome().roundsFromDisk(), row.name()));
      }
    }
    if (!rows.isEmpty()) {
      table.print(out, rows);
    }
  }
}
