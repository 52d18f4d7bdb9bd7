package io.bloomgate.store;

import io.bloomgate.store.Traits.Order;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** A column family as RocksDB has it: the backend of a {@link Family}, with no filter or cache. */
final class Column {
  private static final byte[] NO_BYTES = {};
  static final int SMALL_VALUE = 1024;
  private static final int MULTI_GET_KEYS = 1024;

  final Rocks rocks;
  private final String name;
  final ColumnFamilyHandle handle;
  final int id;
  final Traits traits;
  final BlockAdmission blocks;

  private final ColumnFamilyOptions options;

  /** The longest value read so far, until one is not small. Races only cost a second read. */
  private int longestValue;

  Column(Rocks rocks, byte[] name, ColumnFamilyHandle handle, RocksOptions.ForFamily family) {
    this.rocks = rocks;
    this.name = FamilyNames.asText(name);
    this.handle = handle;
    this.id = handle.getID();
    this.traits = family.traits();

    this.blocks = new BlockAdmission(rocks, handle);
    this.options = family.options();
  }

  String name() {
    return name;
  }

  void requireBlockBased(String feature) {
    if (!traits.blockBased()) {
      throw StoreException.refused(
          "The table format of column family \"" + name() + "\" has no " + feature);
    }
  }

  /** Refuses a key that RocksDB would store and then call absent. */
  void requireFindable(byte[] key) {
    requireFindable(key, traits.shortestKey());
  }

  void requireFindable(byte[] key, int hashedPrefix) {
    if (key.length < hashedPrefix) {
      throw StoreException.refused(
          String.format(
              "Column family \"%s\", or a file for it, hashes a prefix of %d bytes, so RocksDB would not find a key of %d",
              name(), hashedPrefix, key.length));
    }
  }

  /** Returns options for reading or writing this family's SST files. The caller closes them. */
  Options fileOptions() {
    return rocks.call("read the options of", () -> new Options(rocks.options, options));
  }

  private <T extends @Nullable Object> T read(ReadOptions options, BlockAdmission.Read<T> read) {
    return rocks.call("read from", () -> blocks.run(options, read));
  }

  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  byte @Nullable [] get(ReadOptions options, byte[] key) {
    return read(options, read -> fetch(read, key));
  }

  /** Allocates small values in Java, which is much quicker than through JNI. */
  private byte @Nullable [] fetch(ReadOptions read, byte[] key) throws RocksDBException {
    int guess = longestValue;
    if (guess <= SMALL_VALUE) {
      byte[] value = new byte[guess];
      int length = rocks.db.get(handle, read, key, value);
      if (length == RocksDB.NOT_FOUND) {
        return null;
      } else if (length <= guess) {
        return length == guess ? value : Arrays.copyOf(value, length);
      }
      longestValue = length;
    }
    return rocks.db.get(handle, read, key);
  }

  /** Copies no value. RocksDB's {@code keyExists} would not do, as it hides errors. */
  boolean contains(ReadOptions options, byte[] key) {
    return read(options, read -> rocks.db.get(handle, read, key, NO_BYTES) != RocksDB.NOT_FOUND);
  }

  List<byte @Nullable []> getAll(ReadOptions options, List<byte[]> keys) {
    return read(
        options,
        read -> {
          List<byte @Nullable []> values = new ArrayList<>(keys.size());
          for (int start = 0; keys.size() > 1 && start < keys.size(); start += MULTI_GET_KEYS) {
            List<byte[]> part = keys.subList(start, Math.min(keys.size(), start + MULTI_GET_KEYS));
            values.addAll(
                rocks.db.multiGetAsList(read, Collections.nCopies(part.size(), handle), part));
          }
          if (keys.size() == 1) {
            values.add(null);
          }
          // multiGet gives null for an error too. Behind the filter, nulls are rare.
          for (int i = 0; i < keys.size(); i++) {
            if (values.get(i) == null) {
              values.set(i, fetch(read, keys.get(i)));
            }
          }
          return values;
        });
  }

  void write(Change change, boolean sync) {
    rocks.write(
        sync,
        write -> {
          switch (change.kind()) {
            case PUT -> rocks.db.put(handle, write, change.key(), change.value());
            case MERGE -> rocks.db.merge(handle, write, change.key(), change.value());
            case DELETE -> rocks.db.delete(handle, write, change.key());
          }
        });
  }

  /** For a descending family, no other write may run meanwhile. */
  void deleteRange(byte[] from, byte[] to, boolean sync) {
    // RocksDB checks a range only after logging it, and a bad one stops all later writes.
    requireBlockBased("range deletes");
    rocks.write(
        sync,
        write -> {
          if (traits.order() == Order.CUSTOM && isEmpty(from, to)) {
            return;
          }
          if (traits.order() != Order.DESCENDING) {
            rocks.db.deleteRange(handle, write, from, to);
            return;
          }
          // RocksDB includes the start, here the high end, so start at the highest key in range.
          try (RangeIterator range = new RangeIterator(this, new ReadOptions(), from, to, false);
              WriteBatch batch = new WriteBatch()) {
            if (range.next()) {
              batch.deleteRange(handle, range.key(), from);
            }
            batch.delete(handle, from);
            rocks.db.write(write, batch);
          }
        });
  }

  private boolean isEmpty(byte[] from, byte[] to) throws RocksDBException {
    try (RangeIterator range = new RangeIterator(this, new ReadOptions(), from, to, false)) {
      return !range.next();
    }
  }

  void compact() {
    rocks.requireWritable();
    rocks.call(
        "compact",
        () -> {
          try (CompactRangeOptions all = new CompactRangeOptions()) {
            all.setBottommostLevelCompaction(
                CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
            rocks.db.compactRange(handle, null, null, all);
            rocks.durable.filesChanged(false);
            return true;
          }
        });
  }
}
