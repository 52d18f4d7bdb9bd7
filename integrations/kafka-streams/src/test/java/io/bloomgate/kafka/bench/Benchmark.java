package io.bloomgate.kafka.bench;

import java.util.Locale;

/** Compares Kafka's RocksDB store with the same store behind a gate. */
public final class Benchmark {
  private static final String USAGE =
      "Usage: Benchmark processor|restore|join default|tuned [KEYS, at least 1000 [ROUNDS]]";

  private Benchmark() {}

  public static void main(String[] args) throws Exception {
    if (!String.join(" ", args)
        .matches("(processor|restore|join) (default|tuned)( [1-9]\\d{3,8}( [1-9]\\d?)?)?")) {
      System.err.println(USAGE);
      System.exit(2);
    }
    Tuning tuning = Tuning.valueOf(args[1].toUpperCase(Locale.ROOT));
    Data data = new Data(args.length > 2 ? Integer.parseInt(args[2]) : 5_000_000);
    int rounds = args.length > 3 ? Integer.parseInt(args[3]) : 2;
    System.out.printf(
        "%s, %s RocksDB, %,d keys, %d rounds%n", args[0], args[1], data.keys(), rounds);

    Results results = new Results();
    if (args[0].equals("join")) {
      JoinBench.run(data, tuning, rounds, results);
    } else {
      runStores(args[0], new Data(data.keys() / 20), tuning, 1, new Results());
      runStores(args[0], data, tuning, rounds, results);
    }
    results.print();
  }

  private static void runStores(String suite, Data data, Tuning tuning, int rounds, Results results)
      throws Exception {
    for (boolean gated : Results.turns(rounds)) {
      if (suite.equals("processor")) {
        new ProcessorBench(data, tuning, results).run(gated);
      } else {
        new RestoreBench(data, tuning, results).run(gated);
      }
    }
  }
}
