package io.bloomgate.bench.cli;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.store.KeyValueStore;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Lists the segments of a store through a read-only open. */
@Command(name = "inspect", description = "Lists the segments of a database, and changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InspectCommand implements Runnable {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "A Bloomgate or RocksDB directory.")
  Path directory;

  @Option(
      names = "--segment-keys",
      paramLabel = "N",
      description = "The most keys in a segment, if the owner does not use the default.")
  @Nullable Integer segmentKeys;

  @Override
  public void run() {
    ExistingDatabase.requireAt(directory);
    var builder = KeyValueStore.builder(directory).readOnly(true).cacheBytes(0);
    if (segmentKeys != null) {
      builder.segmentKeys(segmentKeys);
    }
    try (KeyValueStore<byte[], byte[]> db = builder.open()) {
      for (String name : db.families()) {
        print(name, db.family(name, Codec.bytes(), Codec.bytes()));
      }
    }
  }

  private void print(String name, KeyValueStore<byte[], byte[]> family) {
    family.awaitFilters();
    GateStats stats = family.stats();
    PrintWriter out = spec.commandLine().getOut();
    out.println("Column family " + Printable.quote(name));
    printTotals(out, stats, "keys");
    List<SegmentInfo> segments = family.segments();
    long generations =
        segments.stream().filter(each -> each.shape() == null && each.from().isEmpty()).count();
    if (generations > 1) {
      out.println(
          "  its entries expire: %s generations, the newest first, whose keys include expired ones"
              .formatted(generations));
    }
    out.println(
        "  scans for this listing: %s, in %s of CPU time"
            .formatted(stats.rebuilds(), Units.time((double) stats.upkeepNanos())));
    out.println(table(segments, null));
    stats
        .scans()
        .shapes()
        .forEach(
            (shape, filters) -> {
              out.println(
                  "Prefix shape %s of column family %s".formatted(shape, Printable.quote(name)));
              printTotals(out, filters, "prefixes");
              out.println(table(segments, shape));
            });
  }

  private static void printTotals(PrintWriter out, GateStats stats, String entries) {
    out.println(
        "  segments: %s, of which %s with a filter"
            .formatted(stats.segments(), stats.filteredSegments()));
    out.println("  " + entries + ": about " + Units.count(stats.keys()));
    out.println("  filter memory: " + Units.bytes((double) stats.filterBytes()));
  }

  /** Lists the segments of one shape, or for null those of whole keys. */
  private static TextTable table(List<SegmentInfo> segments, @Nullable PrefixShape shape) {
    return TextTable.of(
        segments.stream().filter(segment -> Objects.equals(segment.shape(), shape)).toList(),
        InspectCommand::addCells);
  }

  private static void addCells(SegmentInfo segment, TextTable row) {
    row.label("from", Printable.from(segment)).label("to", Printable.to(segment));
    boolean wholeKeys = segment.shape() == null;
    row.count(wholeKeys ? "keys" : "prefixes", segment.keys()).count("bits", segment.bits());
    row.number(
        wholeKeys ? "bits\na key" : "bits\na prefix",
        (double) segment.bits() / (double) segment.keys());
    row.percent("expected\nrate", segment.expectedRate());
    row.percent("observed\nrate", segment.observedRate()).label("state", Printable.state(segment));
  }
}
