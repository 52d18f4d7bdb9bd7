package io.bloomgate.bench.data;

import java.util.Arrays;
import java.util.SortedMap;

/** Weighted pieces of text in ascending order, none of which is a prefix of another. */
final class WeightedTexts {
  private final String[] texts;
  private final double[] bounds;

  WeightedTexts(SortedMap<String, Double> weights) {
    texts = weights.keySet().toArray(String[]::new);
    bounds = new double[texts.length + 1];
    int next = 1;
    for (double weight : weights.values()) {
      bounds[next] = bounds[next - 1] + weight;
      next++;
    }
    double total = bounds[texts.length];
    Arrays.setAll(bounds, i -> bounds[i] / total);
  }

  String text(int choice) {
    return texts[choice];
  }

  /** Returns where the share of {@code choice} starts when {@code size} positions are shared. */
  long start(int choice, long size) {
    return (long) (bounds[choice] * (double) size + 0.5);
  }

  /** Returns the choice whose share holds {@code offset}. */
  int holding(long offset, long size) {
    int low = 0;
    int high = texts.length;
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (start(middle, size) <= offset) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
