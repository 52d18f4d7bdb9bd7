package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.experiment.LookupTimes;
import io.bloomgate.bench.experiment.LookupTimes.Entrant;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Collectors;

/** The columns that every table of lookup times starts with. */
final class TimeColumns {
  private TimeColumns() {}

  static Table<Entrant> of(LookupTimes.Result times, SortedSet<Integer> threadCounts) {
    Table<Entrant> table = new Table<Entrant>().label("contender", row -> row.contender().label());
    Set<Contender> present =
        times.timings().keySet().stream().map(Entrant::contender).collect(Collectors.toSet());
    boolean sameMemory =
        !present.contains(Contender.BLOOM) && present.contains(Contender.SAME_MEMORY);
    Contender peer = sameMemory ? Contender.SAME_MEMORY : Contender.BLOOM;
    if (threadCounts.last() > 1) {
      table.figure("threads", row -> Units.count(row.threads()));
    }
    table
        .figure("time a\nlookup", row -> Units.time(times.of(row).median()))
        .figure("spread", row -> Units.percent(times.of(row).spread()))
        .figure(
            "speed vs\n" + (sameMemory ? "same memory" : "Bloom(10)"),
            row -> Units.ratio(times.speed(row, new Entrant(peer, row.threads()))));
    if (threadCounts.size() > 1) {
      int fewest = threadCounts.first();
      table.figure(
          "speed vs\n" + fewest + (fewest == 1 ? " thread" : " threads"),
          row -> Units.ratio(times.speed(row, new Entrant(row.contender(), fewest))));
    }
    return table;
  }

  /** Prints a row for each entrant, and says so if the times are not what they claim to be. */
  static void print(Table<Entrant> table, LookupTimes.Result times, PrintWriter out) {
    if (times.turnsFromDisk() > 0) {
      out.println(
          "Warning: the data did not stay in the page cache, and %s turns read the disk"
              .formatted(times.turnsFromDisk()));
    }
    table.print(out, List.copyOf(times.timings().keySet()));
  }
}
