package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import site.ycsb.Utils;

/** The keys that YCSB's load phase inserts, sorted, so that they can be written as files. */
public record YcsbKeys() implements KeySpace {
  /** Padded to the length of any hash, keys sort as their hashes do. */
  public static final int DIGITS = 19;

  @Override
  public LongFunction<byte[]> keys(long positions, long seed) {
    long[] hashes = LongStream.range(0, positions / 2).parallel().map(Utils::hash).toArray();
    Arrays.parallelSort(hashes);
    return position -> {
      String digits = Strings.padStart(Long.toString(hashes[(int) (position / 2)]), DIGITS, '0');
      return ("user" + digits + (position % 2 == 0 ? "" : "-")).getBytes(UTF_8);
    };
  }

  @Override
  public String toString() {
    return "YCSB";
  }
}
