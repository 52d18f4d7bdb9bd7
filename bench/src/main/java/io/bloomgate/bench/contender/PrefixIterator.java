package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.RandomKeys;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.DirectSlice;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * The one iterator through which a thread of a peer scans every prefix. With a prefix extractor,
 * RocksDB ends a scan by itself. Without one, an upper bound does, which is changed in place.
 */
final class PrefixIterator {
  private final ByteBuffer end = ByteBuffer.allocateDirect(RandomKeys.MAX_BYTES);
  private final @Nullable DirectSlice bound;
  private final RocksIterator iterator;
  private int boundLength;

  PrefixIterator(RocksEngine engine, NativeObjects natives, boolean hasExtractor) {
    ReadOptions reads = natives.own(new ReadOptions().setPrefixSameAsStart(hasExtractor));
    bound = hasExtractor ? null : natives.own(new DirectSlice(end, 0));
    if (bound != null) {
      reads.setIterateUpperBound(bound);
    }
    iterator = natives.own(engine.db.newIterator(engine.family, reads));
  }

  /** Returns the iterator, refreshed as a new one would be, on the first entry under a prefix. */
  RocksIterator seek(byte[] prefix) throws RocksDBException {
    if (bound != null) {
      // No generated prefix is 0xff throughout.
      int last = prefix.length - 1;
      while (prefix[last] == (byte) 0xff) {
        last--;
      }
      end.put(0, prefix).put(last, (byte) (prefix[last] + 1));
      if (boundLength != last + 1) {
        boundLength = last + 1;
        bound.setLength(boundLength);
      }
    }
    iterator.refresh();
    iterator.seek(prefix);
    return iterator;
  }
}
