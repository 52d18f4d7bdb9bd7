package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * An expiring column family of text, as plain RocksJava reads it by the manual.
 *
 * @param record the family's own entry, or null
 * @param generations the stored values of each generation, by its number
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record PlainExpiry(byte[] record, SortedMap<Long, Map<String, byte[]>> generations) {
  static List<String> columnFamilies(Path directory) throws RocksDBException {
    try (Options options = new Options()) {
      return RocksDB.listColumnFamilies(options, directory.toString()).stream()
          .map(name -> new String(name, UTF_8))
          .toList();
    }
  }

  static PlainExpiry read(Path directory, String family) throws RocksDBException {
    List<String> names = columnFamilies(directory);
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    try (DBOptions options = new DBOptions();
        ColumnFamilyOptions each = new ColumnFamilyOptions();
        RocksDB db =
            RocksDB.openReadOnly(
                options,
                directory.toString(),
                names.stream()
                    .map(n -> new ColumnFamilyDescriptor(n.getBytes(UTF_8), each))
                    .toList(),
                handles)) {
      byte[] record = null;
      SortedMap<Long, Map<String, byte[]>> generations = new TreeMap<>();
      for (int i = 0; i < names.size(); i++) {
        String[] parts = names.get(i).split("\\.", 4);
        if (names.get(i).equals(family)) {
          record = db.get(handles.get(i), "bloomgate.expiry".getBytes(UTF_8));
        } else if (names.get(i).startsWith("bloomgate.generation.") && parts[3].equals(family)) {
          generations.put(Long.parseLong(parts[2]), entries(db, handles.get(i)));
        }
      }
      return new PlainExpiry(record, generations);
    }
  }

  private static Map<String, byte[]> entries(RocksDB db, ColumnFamilyHandle family)
      throws RocksDBException {
    Map<String, byte[]> entries = new HashMap<>();
    try (RocksIterator iterator = db.newIterator(family)) {
      for (iterator.seekToFirst(); iterator.isValid(); iterator.next()) {
        entries.put(new String(iterator.key(), UTF_8), iterator.value());
      }
      iterator.status();
    }
    return entries;
  }

  long time() {
    return ByteBuffer.wrap(record).getLong(12);
  }

  /** Returns the latest deadline of each generation that the record lists. */
  Map<Long, Long> deadlines() {
    Map<Long, Long> deadlines = new TreeMap<>();
    for (int at = 20; at < record.length; at += 24) {
      deadlines.put(ByteBuffer.wrap(record).getLong(at), ByteBuffer.wrap(record).getLong(at + 16));
    }
    return deadlines;
  }

  Map<String, String> liveAt(long time) {
    Map<String, byte[]> newest = new HashMap<>();
    generations.values().forEach(newest::putAll);
    Map<String, String> live = new TreeMap<>();
    newest.forEach(
        (key, stored) -> {
          if (time < ByteBuffer.wrap(stored).getLong()) {
            live.put(key, new String(stored, 8, stored.length - 8, UTF_8));
          }
        });
    return live;
  }
}
