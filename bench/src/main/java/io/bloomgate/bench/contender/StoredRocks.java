package io.bloomgate.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Plain RocksJava on one column family of a user's database, read-only and with its own options.
 */
final class StoredRocks implements Finder {
  private final Natives natives = new Natives();
  private final RocksDB db;
  private final ColumnFamilyHandle family;
  private final RocksGets gets;

  StoredRocks(Path directory, String name, Settings settings) throws RocksDBException {
    try {
      List<DBOptions> options = new ArrayList<>();
      Map<String, ColumnFamilyOptions> families = new LinkedHashMap<>();
      // RocksDB's own loader silently drops what it cannot rebuild, so borrow the store's.
      GateDatabase.builder(directory, settings.withCacheBytes(0).withFilterBudgetBytes(0))
          .readOnly(true)
          .blockCacheBytes(Settings.BLOCK_CACHE_BYTES + settings.cacheBytes())
          .dbOptions(restored -> options.add(natives.own(new DBOptions(restored))))
          .familyOptions(
              (each, restored) ->
                  families.put(each, natives.own(new ColumnFamilyOptions(restored))))
          .open()
          .close();
      if (!families.containsKey(name)) {
        throw new BenchException(
            "%s has no column family %s; it has %s",
            directory,
            Printable.quote(name),
            families.keySet().stream().map(Printable::quote).collect(joining(", ")));
      }
      List<ColumnFamilyDescriptor> wanted =
          Stream.of("default", name)
              .distinct()
              .map(each -> new ColumnFamilyDescriptor(each.getBytes(UTF_8), families.get(each)))
              .toList();
      List<ColumnFamilyHandle> handles = new ArrayList<>();
      db = natives.own(RocksDB.openReadOnly(options.get(0), directory.toString(), wanted, handles));
      family = handles.get(handles.size() - 1);
      gets = new RocksGets(db, family, natives.own(new ReadOptions()));
    } catch (RocksDBException | RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void lookUp(Lookups lookups, int from, int to) throws RocksDBException {
    gets.lookUp(lookups, from, to);
  }

  byte @Nullable [] get(byte[] key) throws RocksDBException {
    return db.get(family, key);
  }

  /** Calls {@code visitor} with the iterator on each entry. */
  void scan(Consumer<RocksIterator> visitor) throws RocksDBException {
    try (ReadOptions all = new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
        RocksIterator iterator = db.newIterator(family, all)) {
      for (iterator.seekToFirst(); iterator.isValid(); iterator.next()) {
        BenchException.throwIfInterrupted();
        visitor.accept(iterator);
      }
      iterator.status();
    }
  }

  TreeShape shape() throws RocksDBException {
    return TreeShape.of(
        db, family, (int) db.getLongProperty(family, "rocksdb.num-entries-active-mem-table"));
  }

  @Override
  public void close() {
    natives.close();
  }
}
