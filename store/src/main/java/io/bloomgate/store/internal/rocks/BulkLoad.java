package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Writes sorted entries as SST files in a scratch directory of the store, and ingests them. */
public final class BulkLoad<K, V> {
  private static final String PREFIX = "BLOOMGATE-LOAD-";
  private static final long FILE_BYTES = 64L << 20;

  private final RocksHandle rocks;
  private final RocksFamily family;
  private final Iterator<? extends Map.Entry<? extends K, ? extends V>> entries;
  private final Function<K, byte[]> keys;
  private final Function<V, byte[]> values;
  private byte @Nullable [] previous;
  private final WrittenKeys written = new WrittenKeys();

  /** Takes the entries, and the functions that encode their keys and values. */
  public BulkLoad(
      RocksHandle rocks,
      RocksFamily family,
      Iterator<? extends Map.Entry<? extends K, ? extends V>> entries,
      Function<K, byte[]> keys,
      Function<V, byte[]> values) {
    this.rocks = rocks;
    this.family = family;
    this.entries = entries;
    this.keys = keys;
    this.values = values;
  }

  /** Removes what a crash during a load left behind. */
  public static void removeLeftovers(Path directory) throws IOException {
    for (Path scratch : DatabaseFiles.list(directory, Pattern.compile(PREFIX + "\\d+"))) {
      DatabaseFiles.delete(scratch);
    }
  }

  /**
   * Writes the files, gives them to {@code ingest}, and returns the number of entries. No guard is
   * held while the caller's iterator runs, so that may even close the store.
   */
  public long run(Consumer<SstFiles> ingest) {
    family.requireWritable();
    family.requireBlockBased("bulk loads");
    try (written;
        Options options = family.fileOptions();
        EnvOptions env = new EnvOptions()) {
      Path scratch = Files.createTempDirectory(rocks.directory(), PREFIX);
      try {
        List<Path> files = new ArrayList<>();
        while (entries.hasNext()) {
          Path file = scratch.resolve(files.size() + ".sst");
          files.add(file);
          try (SstFileWriter writer = new SstFileWriter(env, options)) {
            writer.open(DatabaseFiles.nativeName(file));
            fill(writer);
            writer.finish();
          }
        }
        if (!files.isEmpty()) {
          ingest.accept(new SstFiles(rocks, family, files, written));
        }
        return written.count();
      } finally {
        DatabaseFiles.delete(scratch);
      }
    } catch (IOException | RocksDBException e) {
      throw rocks.failure("bulk load into", e);
    }
  }

  private void fill(SstFileWriter writer) throws RocksDBException {
    long bytes = 0;
    do {
      family.checkOpen();
      Map.Entry<? extends K, ? extends V> entry = entries.next();
      byte[] key = keys.apply(entry.getKey());
      byte[] value = values.apply(entry.getValue());
      family.requireFindable(key);
      takeNext(key);
      writer.put(key, value);
      bytes += key.length + value.length;
    } while (bytes < FILE_BYTES && entries.hasNext());
  }

  /** Notes the key, unless it is out of order. */
  private void takeNext(byte[] key) {
    Order order = family.traits().order();
    if (previous != null && order != Order.CUSTOM) {
      int step = Arrays.compareUnsigned(key, previous);
      if (order == Order.ASCENDING ? step <= 0 : step >= 0) {
        throw new IllegalArgumentException(
            "Entry "
                + (written.count() + 1)
                + " of the bulk load repeats a key or is out of scan order; nothing was loaded");
      }
    }
    previous = key.clone();
    written.add(previous);
  }
}
