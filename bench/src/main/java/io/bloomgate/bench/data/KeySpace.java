package io.bloomgate.bench.data;

import java.io.Serializable;
import java.util.function.LongFunction;

/** The keys of a {@link Dataset}. Its {@code toString} completes "1,000 ... keys". */
public interface KeySpace extends Serializable {
  /** Maps {@code [0, positions)} to distinct keys in ascending order. The even ones are stored. */
  LongFunction<byte[]> keys(long positions, long seed);

  /** Returns the keys for a dataset of another size. */
  default KeySpace resized(int size) {
    return this;
  }
}
