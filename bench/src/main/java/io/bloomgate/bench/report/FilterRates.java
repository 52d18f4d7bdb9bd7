package io.bloomgate.bench.report;

import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.filter.BloomFilter;
import io.bloomgate.internal.bloom.Sizing;
import java.util.Arrays;
import java.util.List;

/**
 * Measures the false-positive rate of Bloomgate's filter at several sizes, on the subject's keys.
 */
final class FilterRates {
  private static final double[] TARGETS = {0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001};
  private static final int MAX_KEYS = 500_000;

  /** Enough for a standard error of 5%. */
  private static final int FALSE_POSITIVES_WANTED = 400;

  private FilterRates() {}

  static List<Report.FalsePositives> measure(LookupSource source) {
    LookupStream stored = source.make(0, MAX_KEYS);
    LookupStream absent = source.make(1, MAX_KEYS);
    return Arrays.stream(TARGETS).mapToObj(target -> measure(stored, absent, target)).toList();
  }

  /** Where the keys are too few for the rate, builds the filter again under other seeds. */
  private static Report.FalsePositives measure(
      LookupStream stored, LookupStream absent, double target) {
    long seeds = (long) Math.ceil(FALSE_POSITIVES_WANTED / target / absent.size());
    long falsePositives = 0;
    double bitsPerKey = 0;
    for (long seed = 0; seed < seeds; seed++) {
      BenchException.throwIfInterrupted();
      BloomFilter filter = BloomFilter.create(stored.size(), target, seed);
      for (int step = 0; step < stored.size(); step++) {
        filter.add(stored.keys()[step]);
      }
      for (int step = 0; step < absent.size(); step++) {
        falsePositives += filter.mightContain(absent.keys()[step]) ? 1 : 0;
      }
      bitsPerKey = 8.0 * (double) filter.sizeInBytes() / stored.size();
    }
    long probes = seeds * absent.size();
    double predicted = Sizing.rate(bitsPerKey, Sizing.probes(Sizing.bitsPerKey(target)));
    return new Report.FalsePositives(
        bitsPerKey, predicted, (double) falsePositives / (double) probes, probes);
  }
}
