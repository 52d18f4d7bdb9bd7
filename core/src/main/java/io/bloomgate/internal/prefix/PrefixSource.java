package io.bloomgate.internal.prefix;

import io.bloomgate.PrefixShape;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.ScanCost;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The prefixes of one shape that an ordered backend's keys have, each once and in order. */
final class PrefixSource implements KeySource {
  /** Stepping over this many keys takes about as long as starting a new scan behind them. */
  private static final int KEYS_BEFORE_JUMP = 64;

  private final KeySource keys;
  private final PrefixShape shape;

  PrefixSource(KeySource keys, PrefixShape shape) {
    this.keys = keys;
    this.shape = shape;
  }

  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) throws Exception {
    byte[] end = to == null ? null : asKeyBound(to);
    byte[] start = asKeyBound(from);
    while (start != null && (end == null || Arrays.compareUnsigned(start, end) < 0)) {
      PrefixSink prefixes = new PrefixSink(sink);
      keys.scan(start, end, prefixes);
      start = prefixes.jumpTo;
    }
  }

  /**
   * Returns the bound that divides the keys as this one divides their prefixes, or null for the end
   * of all keys. A prefix is below any bound that goes on after it, but its keys may not be.
   */
  private byte @Nullable [] asKeyBound(byte[] bound) {
    int length = shape.prefixLength(bound, bound.length);
    return length == 0 || length == bound.length
        ? bound
        : Prefixes.end(Arrays.copyOf(bound, length));
  }

  @Override
  public double share(byte[] from, byte[] to, byte[] outerFrom, byte @Nullable [] outerTo)
      throws Exception {
    return keys.share(from, to, outerFrom, outerTo);
  }

  /** Takes keys, and hands on their prefixes. */
  private final class PrefixSink implements Sink {
    private final Sink sink;
    private byte[] prefix = {};
    private int repeats;

    /** Where to go on, if this has stopped the scan only to leave out the rest of a prefix. */
    byte @Nullable [] jumpTo;

    PrefixSink(Sink sink) {
      this.sink = sink;
    }

    @Override
    public boolean accept(byte[] key, int keyLength) {
      int length = shape.prefixLength(key, keyLength);
      if (length == 0) {
        return sink.pass(key, keyLength);
      }
      if (!Arrays.equals(prefix, 0, prefix.length, key, 0, length)) {
        prefix = Arrays.copyOf(key, length);
        repeats = 0;
        sink.countBytes(keyLength - length);
        return sink.accept(prefix, length);
      }
      countKey(keyLength);
      if (++repeats < KEYS_BEFORE_JUMP) {
        return true;
      }
      jumpTo = Prefixes.end(prefix);
      return false;
    }

    @Override
    public boolean acceptHash(long hash) {
      throw new IllegalStateException("A hash has no prefix");
    }

    /** Only counts bytes, as a slice must not end where the sink would not learn the place. */
    @Override
    public void countKey(int length) {
      sink.countBytes(length + ScanCost.ENTRY_BYTES);
    }

    @Override
    public void countBytes(long bytes) {
      sink.countBytes(bytes);
    }
  }
}
