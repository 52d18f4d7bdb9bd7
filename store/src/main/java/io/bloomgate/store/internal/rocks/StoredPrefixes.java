package io.bloomgate.store.internal.rocks;

import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Tells how many bytes of a prefix some stored key starts with. The keys on either side of the
 * prefix share the most with it, so that takes two seeks. Gives -1 if they run into many deleted
 * keys or an error: the answer is only a hint, and a user's scan waits for it.
 */
public record StoredPrefixes(RocksFamily family) implements ToIntFunction<byte[]> {
  private static final int MAX_DELETED_KEYS = 256;

  @Override
  public int applyAsInt(byte[] prefix) {
    try {
      return seek(prefix);
    } catch (DroppedFamilyException e) {
      // A cursor that was open before the drop has asked, and must go on.
      return -1;
    }
  }

  private int seek(byte[] prefix) {
    return family.call(
        "scan",
        () -> {
          try (ReadOptions read =
                  new ReadOptions()
                      .setTotalOrderSeek(true)
                      .setFillCache(false)
                      .setMaxSkippableInternalKeys(MAX_DELETED_KEYS);
              RocksIterator iterator = family.newIterator(read)) {
            iterator.seek(prefix);
            int withNext = shared(iterator, prefix);
            iterator.seekForPrev(prefix);
            return Math.max(withNext, shared(iterator, prefix));
          } catch (RocksDBException unknown) {
            return -1;
          }
        });
  }

  private static int shared(RocksIterator iterator, byte[] prefix) throws RocksDBException {
    if (!iterator.isValid()) {
      iterator.status();
      return 0;
    }
    int length = Arrays.mismatch(iterator.key(), prefix);
    return length < 0 ? prefix.length : length;
  }
}
