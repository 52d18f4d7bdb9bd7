package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.data.PrefixedKeys;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Bloomgate and RocksDB on {@link PrefixedKeys}, for any number of {@linkplain ScanCase cases}.
 * Both take part on files without a prefix extractor, and where RocksJava can declare one, also on
 * files with it. One more peer has the options of a new store.
 */
public final class ScanComparison {
  private static final String NO_EXTRACTOR = "RocksDB, no extractor";
  private static final String PREFIX_BLOOM = "RocksDB, prefix Bloom";
  private static final String ADOPTED = "Bloomgate, adopted";

  /** The store promises to learn a shape from this many empty scans. */
  private static final int LEARNING_SCANS = 100_000;

  private static final int LEARNING_STEP = 1_000;

  private final Harness harness;
  private final LoadedData plain;
  private final LookupStream absent;
  private final List<Entrant> entrants = new ArrayList<>();

  /** Loads what else the contenders need, and lets Bloomgate learn from empty scans. */
  public ScanComparison(Harness harness, LoadedData plain) throws Exception {
    this.harness = harness;
    this.plain = plain;
    this.absent = PrefixedKeys.scans(plain.data(), 0);
    if (plain.data().shape() == PrefixedKeys.FIXED) {
      enter(plain.withPrefixBloom(PrefixedKeys.FIXED_BYTES), PREFIX_BLOOM, ADOPTED);
    }
    enter(plain, NO_EXTRACTOR, EngineKind.BLOOMGATE.label());
    entrants.add(new Entrant(EngineKind.SAME_MEMORY, plain));
  }

  private void enter(LoadedData data, String peer, String bloomgate) throws Exception {
    entrants.add(new Entrant(peer, EngineKind.BLOOM, data));
    entrants.add(new Entrant(bloomgate, EngineKind.BLOOMGATE, data));
    try (GateEngine gate = data.openGatedTree();
        Progress.Stage stage = harness.progress().start("Learning a shape", LEARNING_SCANS)) {
      Work scans = ScanCase.scans(gate, absent);
      for (int done = 0; done < LEARNING_SCANS; done += LEARNING_STEP) {
        scans.prepare(LEARNING_STEP).run();
        stage.advance(LEARNING_STEP);
      }
      gate.awaitFilters();
    }
  }

  /** Returns the peers' labels. The first has a prefix Bloom, unless it can have none. */
  public List<String> peers() {
    return entrants.stream()
        .filter(entrant -> entrant.kind() != EngineKind.BLOOMGATE)
        .map(Entrant::label)
        .toList();
  }

  public Timings time(ScanCase scanCase, Schedule schedule, boolean directReads) throws Exception {
    return scanCase.scenario(plain.data()).time(harness, schedule, entrants, directReads);
  }

  /** Returns a contender's prefix filters after its last turn. */
  public static ScanCase.Filters filters(Timing timing) {
    return timing.details(ScanCase.Filters.class).get(timing.turns().size() - 1);
  }

  /** Counts the reads of empty scans, by the label of each contender. */
  public Map<String, ReadCounts> count(boolean directReads, Duration limit) throws Exception {
    Map<String, ReadCounts> counts = new HashMap<>();
    for (Entrant entrant : entrants) {
      counts.put(
          entrant.label(),
          ReadCounts.of(
                  harness,
                  entrant,
                  LookupLoop.Call.SCAN_PREFIX,
                  directReads,
                  false,
                  List.of(absent),
                  limit)
              .get(0));
    }
    return counts;
  }

  /** Returns the disk bytes that an empty scan reads less than in RocksDB without an extractor. */
  public static double bytesAvoided(Map<String, ReadCounts> counts, String label) {
    return diskBytesEach(counts.get(NO_EXTRACTOR)) - diskBytesEach(counts.get(label));
  }

  private static double diskBytesEach(@Nullable ReadCounts counts) {
    return counts == null ? Double.NaN : counts.each(counts.diskBytes());
  }
}
