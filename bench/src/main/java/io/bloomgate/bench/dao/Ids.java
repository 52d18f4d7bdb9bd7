package io.bloomgate.bench.dao;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The ids of a table of {@code rows} rows. Absent ids lie between the stored ones. */
record Ids(int rows) {
  private static final int GAP = 1024;

  static long of(long row) {
    return row * GAP;
  }

  static boolean isStored(long id) {
    return id % GAP == 0;
  }

  LongStream all() {
    return LongStream.range(0, rows).map(Ids::of);
  }

  /** Draws without a division, which would take a good part of a skipped lookup's time. */
  long next(SplittableRandom random, boolean present) {
    long bits = random.nextLong();
    long id = of(((bits >>> 32) * rows) >>> 32);
    return present ? id : id | (bits & (GAP - 1)) | 1;
  }
}
