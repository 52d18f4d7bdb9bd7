package io.bloomgate.store;

import io.bloomgate.store.Traits.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Writes sorted entries as SST files in a scratch directory of the store, and ingests them. */
final class BulkLoad<K, V> {
  private static final String PREFIX = "BLOOMGATE-LOAD-";
  private static final long FILE_BYTES = 64L << 20;

  private final KeyValueStore<K, V> store;
  private final Iterator<? extends Map.Entry<? extends K, ? extends V>> entries;
  private final Column column;
  private byte @Nullable [] previous;
  private long count;

  BulkLoad(
      KeyValueStore<K, V> store, Iterator<? extends Map.Entry<? extends K, ? extends V>> entries) {
    this.store = store;
    this.entries = entries;
    this.column = store.family.column;
  }

  /** Removes what a crash during a load left behind. */
  static void removeLeftovers(Path directory) throws IOException {
    for (Path scratch : Directory.list(directory, Pattern.compile(PREFIX + "\\d+"))) {
      Directory.delete(scratch);
    }
  }

  /** Returns the number of entries. Holds no guard while the caller's iterator runs. */
  long run() {
    column.rocks.requireWritable();
    column.requireBlockBased("bulk loads");
    try (Options options = column.fileOptions();
        EnvOptions env = new EnvOptions()) {
      Path scratch = Files.createTempDirectory(column.rocks.directory, PREFIX);
      try {
        List<Path> files = new ArrayList<>();
        while (entries.hasNext()) {
          Path file = scratch.resolve(files.size() + ".sst");
          files.add(file);
          try (SstFileWriter writer = new SstFileWriter(env, options)) {
            writer.open(Directory.nativeName(file));
            fill(writer);
            writer.finish();
          }
        }
        if (!files.isEmpty()) {
          store.family.ingest(new SstFiles(column, files, true));
        }
        return count;
      } finally {
        Directory.delete(scratch);
      }
    } catch (IOException | RocksDBException e) {
      throw column.rocks.failure("bulk load into", e);
    }
  }

  private void fill(SstFileWriter writer) throws RocksDBException {
    long bytes = 0;
    do {
      column.rocks.guard.checkOpen();
      Map.Entry<? extends K, ? extends V> entry = entries.next();
      byte[] key = store.encodeKey(entry.getKey());
      byte[] value = store.encodeValue(entry.getValue());
      column.requireFindable(key);
      requireNext(key);
      writer.put(key, value);
      bytes += key.length + value.length;
      count++;
    } while (bytes < FILE_BYTES && entries.hasNext());
  }

  private void requireNext(byte[] key) {
    Order order = column.traits.order();
    if (previous != null && order != Order.CUSTOM) {
      int step = Arrays.compareUnsigned(key, previous);
      if (order == Order.ASCENDING ? step <= 0 : step >= 0) {
        throw new IllegalArgumentException(
            "Entry "
                + (count + 1)
                + " of the bulk load repeats a key or is out of scan order; nothing was loaded");
      }
    }
    previous = key.clone();
  }
}
