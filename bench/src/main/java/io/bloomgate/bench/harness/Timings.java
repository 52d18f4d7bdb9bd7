package io.bloomgate.bench.harness;

import java.util.List;
import java.util.function.BiConsumer;

/**
 * The result of a {@link Comparison}, in the order of its contenders and then of their threads.
 *
 * @param roundsFromDisk rounds that should have read from the page cache, and did not
 */
public record Timings(List<Timing> all, int roundsFromDisk) {

  /** Returns a contender's timing on each number of threads. */
  public List<Timing> allOf(String label) {
    return all.stream().filter(timing -> timing.label().equals(label)).toList();
  }

  /** Returns a contender's timing on the fewest threads. */
  public Timing of(String label) {
    return allOf(label).get(0);
  }

  public Timing of(String label, int threads) {
    return allOf(label).stream().filter(each -> each.threads() == threads).findAny().orElseThrow();
  }

  /** Returns a row for each timing, against {@code peer}, which {@code more} may add columns to. */
  public TextTable table(String peer, BiConsumer<Timing, TextTable> more) {
    return table(List.of(peer), more);
  }

  /** As the other, against each of {@code peers}. */
  public TextTable table(List<String> peers, BiConsumer<Timing, TextTable> more) {
    TextTable table = new TextTable();
    int fewest = all.get(0).threads();
    int most = all.get(all.size() - 1).threads();
    for (Timing timing : all) {
      table.row().label("contender", timing.label());
      if (most > 1) {
        table.count("threads", timing.threads());
      }
      table.time("time", timing.nanos().median());
      addSpeeds(table, timing, peers);
      if (most > fewest) {
        String heading = "speed vs\n" + fewest + (fewest == 1 ? " thread" : " threads");
        table.ratio(heading, timing.speedOver(of(timing.label())).median());
      }
      more.accept(timing, table);
    }
    return table;
  }

  /** Adds to the last row the speed of {@code timing} against each of {@code peers}. */
  public void addSpeeds(TextTable table, Timing timing, List<String> peers) {
    for (String peer : peers) {
      table.speed("speed vs\n" + peer, timing.speedOver(of(peer, timing.threads())));
    }
  }
}
