package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.experiment.Puts;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints {@link Puts}. */
@Command(name = "puts", description = "Single puts into an empty store, with upkeep running.")
public final class PutsCommand extends DatasetCommand {
  @Option(
      names = "--order",
      split = ",",
      paramLabel = "ORDER",
      description = "Orders of the keys: ${COMPLETION-CANDIDATES}.")
  List<Order> orders = List.of(Order.RANDOM, Order.ASCENDING);

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Count.class,
      description = "Whole loads for each contender.")
  int rounds = 3;

  @Option(names = "--no-cache", description = "Turn Bloomgate's value cache off.")
  boolean noCache;

  PutsCommand() {
    super(100, 2_000_000);
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Settings settings = settings().withCacheBytes(noCache ? 0 : Settings.USUAL_CACHE_BYTES);
    for (Order order : orders) {
      List<Puts> results =
          Puts.measure(data, order, settings, new Rounds(0, rounds), workspace, progress());
      Timing peer = results.get(0).put();
      println("Puts: in " + order + " order");
      new Table<Puts>()
          .label("contender", row -> row.contender().label())
          .figure("time\na put", row -> Units.time(row.put().median()))
          .figure("spread", row -> Units.percent(row.put().spread()))
          .figure("speed vs\nBloom(10)", row -> Units.ratio(row.put().speedOver(peer)))
          .figure("upkeep\nCPU", row -> ofGate(row, row.upkeepCpu().median()))
          .figure("upkeep CPU\na put", row -> ofGate(row, row.upkeepCpu().median() / data.size()))
          .figure("upkeep after\nthe last put", row -> ofGate(row, row.catchUp().median()))
          .print(out(), results);
    }
  }

  private static String ofGate(Puts row, double nanos) {
    return row.contender() == Contender.BLOOMGATE ? Units.time(nanos) : "-";
  }
}
