package io.bloomgate.bench.scenario;

import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.ScanStats;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.data.PrefixedKeys;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.LookupLoop.Call;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.rocksdb.RocksDBException;

/** The operations on which a {@link ScanComparison} times its contenders. */
public enum ScanCase {
  EMPTY_FIXED("empty scans of a fixed-length prefix"),
  EMPTY_DELIMITED("empty scans of a delimited prefix"),
  DELETED("scans of a prefix whose keys were all deleted"),
  FIND_1("scans that find 1 entry"),
  FIND_10("scans that find 10 entries"),
  FIND_1000("scans that find 1,000 entries"),
  PUTS("puts of new keys, with two declared shapes");

  private static final int MOST_DELETED_KEYS = 100_000;
  private static final Duration HEALING_LIMIT = Duration.ofSeconds(30);

  /**
   * A turn's details: Bloomgate's prefix filters at its end. A peer has none.
   *
   * @param skipped the share of all scans so far that they answered
   * @param healing what it took until a deleted prefix was skipped; empty in the other cases
   */
  public record Filters(String shapes, long bytes, double skipped, String healing)
      implements Serializable {
    static Filters of(Engine engine, String healing) {
      ScanStats scans =
          engine instanceof GateEngine gate ? gate.store().stats().scans() : ScanStats.NONE;
      return new Filters(
          scans.shapes().isEmpty()
              ? "none"
              : scans.shapes().keySet().stream().map(Object::toString).collect(joining(" and ")),
          scans.shapes().values().stream().mapToLong(GateStats::filterBytes).sum(),
          (double) scans.skipped() / (double) (scans.skipped() + scans.opened()),
          healing);
    }
  }

  private final String title;

  ScanCase(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  public PrefixedKeys keys() {
    return this == EMPTY_DELIMITED ? PrefixedKeys.DELIMITED : PrefixedKeys.FIXED;
  }

  /** Returns whether it scans prefixes that were never stored. */
  public boolean isAbsent() {
    return this == EMPTY_FIXED || this == EMPTY_DELIMITED;
  }

  Scenario scenario(Dataset data) {
    Scenario.Mode mode = this == PUTS ? Scenario.Mode.STATEFUL : Scenario.Mode.REPEATING;
    return new Scenario(toString(), title, mode, engine -> work(engine, data));
  }

  private Work work(Engine engine, Dataset data) throws RocksDBException {
    AtomicReference<String> healing = new AtomicReference<>("");
    Work work =
        switch (this) {
          case EMPTY_FIXED, EMPTY_DELIMITED -> scans(engine, PrefixedKeys.scans(data, 0));
          case DELETED -> deleted(engine, data, healing);
          case FIND_1 -> scans(engine, PrefixedKeys.scans(data, 1));
          case FIND_10 -> scans(engine, PrefixedKeys.scans(data, 10));
          case FIND_1000 -> scans(engine, PrefixedKeys.scans(data, 1_000));
          case PUTS -> puts(engine, data);
        };
    return work.afterTurn(() -> Filters.of(engine, String.valueOf(healing.get())));
  }

  static Work scans(Engine engine, LookupStream prefixes) {
    return Reads.repeating(engine, Call.SCAN_PREFIX, Codec.bytes(), prefixes);
  }

  private static Work puts(Engine engine, Dataset data) {
    if (engine instanceof GateEngine gate) {
      PrefixedKeys.TWO_SHAPES.forEach(gate.store()::filterPrefixes);
      gate.awaitFilters();
    }
    return Writes.each(engine, data, Writes.Call.PUT, Writes.fresh(data, 0));
  }

  /** Healing waits for the first turn, because before it the other contenders are starting too. */
  private static Work deleted(Engine engine, Dataset data, AtomicReference<String> healing)
      throws RocksDBException {
    byte[] prefix = PrefixedKeys.scans(data, 0).keys()[0];
    int keys = Math.min(MOST_DELETED_KEYS, data.size() / 10);
    Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
    for (int i = 0; i < keys; i++) {
      client.put(Bytes.concat(prefix, Longs.toByteArray(i)), data.value(i));
    }
    engine.awaitFilters();
    Answers.require(client.scanPrefix(prefix) != Answers.ABSENT, "a scan missed new keys");
    for (int i = 0; i < keys; i++) {
      client.delete(Bytes.concat(prefix, Longs.toByteArray(i)));
    }
    Work scans =
        scans(
            engine,
            LookupStream.of(
                LookupLoop.CHUNK, step -> new LookupStream.Expected(prefix, Answers.ABSENT)));
    return new Work(
        operations -> {
          if (engine instanceof GateEngine gate && "".equals(healing.get())) {
            healing.set(Units.count(keys) + " deleted keys " + heal(gate, scans.prepare(1)));
          }
          return scans.prepare(operations);
        });
  }

  /** Scans, and waits for upkeep, until a scan is skipped. Returns what that took. */
  private static String heal(GateEngine gate, Work.Step scan) throws Exception {
    ScanStats before = gate.store().stats().scans();
    long start = System.nanoTime();
    ScanStats since;
    long nanos;
    do {
      gate.awaitFilters();
      scan.run();
      since = gate.store().stats().scans().minus(before);
      nanos = System.nanoTime() - start;
    } while (since.skipped() == 0 && nanos < HEALING_LIMIT.toNanos());
    return "%s after %s scan%s and %s"
        .formatted(
            since.skipped() == 0 ? "had not healed" : "healed",
            Units.count(since.opened()),
            since.opened() == 1 ? "" : "s",
            Units.time((double) nanos));
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return Printable.name(this);
  }
}
